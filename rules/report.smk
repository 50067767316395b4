# Tables, figures and the page that holds them. These rules draw, and compute nothing.
#
# In:  summary/, and for the page also the lexicons, evaluation/, agreement/ and transfer/
# Out: tables/table{1..6}.{csv,md,tex}, tables/examples.tex, figures/*.{pdf,png} and report.html

from pivot_analysis.report.names import FIGURES, TABLES


rule tables:
    """Write Tables 1 to 6, with the published values beside ours, and example pairs."""
    input:
        summary=RESULTS / "summary",
    output:
        tables=report(
            expand(RESULTS / "tables/{name}.{ext}", name=TABLES, ext=["csv", "md", "tex"]),
            category="Tables",
        ),
        examples=report(RESULTS / "tables/examples.tex", category="Tables"),
    log:
        LOGS / "tables.log",
    benchmark:
        BENCHMARKS / "tables.tsv"
    conda:
        conda_env("report")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        code=code("tables"),
    script:
        "../scripts/tables.py"


rule figures:
    """Draw the paper's figures, the grid of thresholds and the audit of every system."""
    input:
        summary=RESULTS / "summary",
    output:
        png=report(expand(RESULTS / "figures/{name}.png", name=FIGURES), category="Figures"),
        pdf=expand(RESULTS / "figures/{name}.pdf", name=FIGURES),
    log:
        LOGS / "figures.log",
    benchmark:
        BENCHMARKS / "figures.tsv"
    conda:
        conda_env("report")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        code=code("figures"),
    script:
        "../scripts/figures.py"


rule page:
    """Write the report. It waits for the unnamed inputs, and reads only the named ones."""
    input:
        lambda wildcards: finished_outputs(wildcards),
        rules.tables.output,
        pivots=each_analysed("paper"),
        figures=rules.figures.output.png,
        summary=RESULTS / "summary",
        agreement=[RESULTS / "agreement"] if any(map(is_rated, EVALUATED)) else [],
        scores=lambda wildcards: evaluation_outputs(DATASETS),
        example=EXAMPLE,
        hybrids=lambda wildcards: rejudged_outputs(DATASETS),
        training=each_trained("training"),
        runs=each_trained("summary.json"),
    output:
        page=report(RESULTS / "report.html", category="Report"),
    log:
        LOGS / "page.log",
    benchmark:
        BENCHMARKS / "page.tsv"
    conda:
        conda_env("report")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1500),
        runtime=scaled(10),
    params:
        code=code("page"),
    script:
        "../scripts/page.py"
