# Tables, figures and the pages that hold them. These rules draw, and compute nothing.
#
# In:  the summaries, and for a page also editions/, evaluation/, hybrids/ and transfer/
# Out: tables/*.{csv,md,tex}, figures/*.{pdf,png} and report.html, and the same for one dataset in
#      datasets/{dataset}/. A user's own data gets only those of `draw_measured`, unless asked

CORRELATIONS = ["figure3", "figure3_swap"]
CORPUS_FIGURES = ["figure2", "figure4", "figure5", "thresholds"]
SYSTEM_FIGURES = ["figure1", "figure6", "figure7", "operating_point"]
MEASURED_FIGURES = ["systems", "structure"]
PAGE_INPUTS = {
    "editions": lambda wildcards: edition_files(covered(wildcards, DATASETS)),
    "kinds": each_analysed(STUDY / "kinds.parquet"),
    "kind_tests": each_analysed(STUDY / "kind_tests.parquet"),
    "scores": lambda wildcards: evaluation_outputs(covered(wildcards, DATASETS)),
    "systems": unanalysed_systems,
    "hybrids": rejudged_outputs,
    "training": each_trained(TRANSFER / "training/training.parquet", DATASETS),
    "runs": run_summaries,
}


rule draw_corpora:
    """Write the tables and figures about the corpora, which wait for no training."""
    input:
        summary=rules.corpus_summary.output.results,
    output:
        tables=report(
            table_files(RESULTS / "tables", 1, 2), caption="captions/tables.rst", category="Tables"
        ),
        png=captioned_figures(CORPUS_FIGURES + CORRELATIONS),
        pdf=figure_files(RESULTS / "figures", CORPUS_FIGURES + CORRELATIONS, "pdf"),
    log:
        LOGS / "draw_corpora.log",
    benchmark:
        BENCHMARKS / "draw_corpora.tsv"
    priority: 10
    conda:
        conda_env("report")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        code=code("draw"),
    script:
        "../scripts/draw.py"


use rule draw_corpora as draw_systems with:
    input:
        summary=rules.summary.output.results,
    output:
        tables=report(
            table_files(RESULTS / "tables", 3, 4, 5, 6, 7),
            caption="captions/tables.rst",
            category="Tables",
        ),
        png=captioned_figures(SYSTEM_FIGURES),
        pdf=figure_files(RESULTS / "figures", SYSTEM_FIGURES, "pdf"),
    log:
        LOGS / "draw_systems.log",
    benchmark:
        BENCHMARKS / "draw_systems.tsv"


use rule draw_corpora as draw_dataset with:
    input:
        summary=rules.dataset_summary.output.results,
    output:
        tables=table_files(ONE_DATASET / "tables", 1, 2, 3, 4, 5, 6, 7),
        png=figure_files(ONE_DATASET / "figures", CORPUS_FIGURES + SYSTEM_FIGURES, "png"),
        pdf=figure_files(ONE_DATASET / "figures", CORPUS_FIGURES + SYSTEM_FIGURES, "pdf"),
    log:
        LOGS / "datasets/{dataset}.draw.log",
    benchmark:
        BENCHMARKS / "datasets/{dataset}.draw.tsv"


use rule draw_corpora as draw_measured with:
    input:
        summary=rules.summary.output.results,
    output:
        tables=report(
            table_files(RESULTS / "tables", "accuracy", "edits"),
            caption="captions/measured.rst",
            category="Tables",
        ),
        examples=report(
            RESULTS / "tables/examples.tex", caption="captions/examples.rst", category="Tables"
        ),
        png=captioned_figures(MEASURED_FIGURES),
        pdf=figure_files(RESULTS / "figures", MEASURED_FIGURES, "pdf"),
    log:
        LOGS / "draw_measured.log",
    benchmark:
        BENCHMARKS / "draw_measured.tsv"


use rule draw_corpora as draw_dataset_measured with:
    input:
        summary=rules.dataset_summary.output.results,
    output:
        tables=table_files(ONE_DATASET / "tables", "accuracy", "edits"),
        examples=ONE_DATASET / "tables/examples.tex",
        png=figure_files(ONE_DATASET / "figures", MEASURED_FIGURES, "png"),
        pdf=figure_files(ONE_DATASET / "figures", MEASURED_FIGURES, "pdf"),
    log:
        LOGS / "datasets/{dataset}.draw_measured.log",
    benchmark:
        BENCHMARKS / "datasets/{dataset}.draw_measured.tsv"


rule page:
    """Write the report."""
    input:
        **PAGE_INPUTS,
        summary=rules.summary.output.results,
        figures=for_datasets(
            rules.draw_measured.output.png,
            [*rules.draw_corpora.output.png, *rules.draw_systems.output.png],
        ),
        example=EXAMPLE,
        tables=for_datasets(
            rules.draw_measured.output.tables,
            [*rules.draw_corpora.output.tables, *rules.draw_systems.output.tables],
        ),
        verdicts=for_datasets([], rules.verdicts.output),
    output:
        page=report(RESULTS / "report.html", caption="captions/page.rst", category="Report"),
    log:
        LOGS / "page.log",
    benchmark:
        BENCHMARKS / "page.tsv"
    priority: 10
    conda:
        conda_env("report")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(1500),
        runtime=scaled(10),
    params:
        code=code("page"),
    script:
        "../scripts/page.py"


use rule page as dataset_page with:
    input:
        **PAGE_INPUTS,
        summary=rules.dataset_summary.output.results,
        figures=for_datasets(rules.draw_dataset_measured.output.png, rules.draw_dataset.output.png),
        verdicts=for_datasets([], rules.dataset_verdicts.output),
        example=[],
    output:
        page=ONE_DATASET / "report.html",
    log:
        LOGS / "datasets/{dataset}.page.log",
    benchmark:
        BENCHMARKS / "datasets/{dataset}.page.tsv"
