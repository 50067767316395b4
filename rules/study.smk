# Intervals, controls and comparisons for each dataset, then the verdicts on the paper.
#
# In:  every dataset's corpus, pivots, baselines, pivot swap, audit and training
# Out: study/{dataset}/, summary/ (all datasets in tidy tables, with the correlations, claims and
#      findings) and reproduction.csv


rule study:
    """Measure one dataset's accuracies with intervals, and run the controls and ablations."""
    input:
        **{name: PIVOTS / name / "predictions.parquet" for name in PROTOCOLS},
        **{name: RESULTS / "baselines/{dataset}" / f"{name}.parquet" for name in BASELINES},
        weights=RESULTS / "baselines/{dataset}/weights.parquet",
        corpus=CORPUS,
        stop_words=STOP_WORDS,
    output:
        folder=directory(STUDY),
        health=STUDY / "health.parquet",
        accuracy=STUDY / "accuracy.parquet",
        tests=STUDY / "tests.parquet",
        kinds=STUDY / "kinds.parquet",
        kind_tests=STUDY / "kind_tests.parquet",
        roles=STUDY / "roles.parquet",
        role_accuracy=STUDY / "role_accuracy.parquet",
        seeds=STUDY / "seeds.parquet",
        shuffled=STUDY / "shuffled.parquet",
        ablation=STUDY / "ablation.parquet",
        ablation_bars=STUDY / "ablation_bars.parquet",
        leak=STUDY / "leak.parquet",
        rankings=STUDY / "rankings.parquet",
        ngrams=STUDY / "ngrams.parquet",
        strong_pivots=STUDY / "strong_pivots.parquet",
        examples=STUDY / "examples.parquet",
    log:
        LOGS / "study/{dataset}.log",
    benchmark:
        BENCHMARKS / "study/{dataset}.tsv"
    priority: 10
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(2000, per_mb=4),
        runtime=scaled(15, per_mb=0.05),
    params:
        protocols=PROTOCOLS,
        baselines=BASELINES,
        pivots=settings("pivots"),
        settings=settings("study"),
        examples=lambda wildcards: settings("audit")(wildcards)["examples"],
        seed=dataset_seed,
        code=code("study"),
    script:
        "../scripts/study.py"


# A killed job leaves its folder behind, and past a checkpoint Snakemake takes that as finished. So a
# rule that reads a folder also lists the files in it.
CORPUS_RESULTS = {
    "editions": lambda wildcards: edition_files(covered(wildcards, ANALYSED)),
    "stop_words": STOP_WORDS,
    "paper": each_analysed(PIVOTS / "paper"),
    "released": each_analysed(PIVOTS / "released"),
    "study": each_analysed(STUDY),
    "study_files": each_analysed([*rules.pivots.output, *rules.study.output]),
    "swap": each_analysed(SWAP / "success.parquet"),
    "swap_pairs": each_analysed(SWAP / "pairs.parquet"),
}
SYSTEM_RESULTS = {
    "corpus": each_analysed(CORPUS),
    "systems": each_analysed(RESULTS / "data/{dataset}/systems.json"),
    "audit": each_analysed(AUDIT),
    "audit_files": each_analysed(rules.audit.output),
    "checks": each_trained(TRANSFER / "audit.parquet", ANALYSED),
}


rule summary:
    """Gather every dataset's tables, and give a verdict on each published number and claim."""
    input:
        require_some(ANALYSED),
        **CORPUS_RESULTS,
        **SYSTEM_RESULTS,
    output:
        results=directory(RESULTS / "summary"),
    log:
        LOGS / "summary.log",
    benchmark:
        BENCHMARKS / "summary.tsv"
    priority: 10
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(1500, per_mb=0.1),
        runtime=scaled(10),
    params:
        settings=configuration.result_settings(config),
        code=code("summary"),
    script:
        "../scripts/summary.py"


# The tables that need no system's outputs, and so wait for no training.
use rule summary as corpus_summary with:
    input:
        require_some(ANALYSED),
        **CORPUS_RESULTS,
    output:
        results=directory(RESULTS / "study/summary"),
    log:
        LOGS / "corpus_summary.log",
    benchmark:
        BENCHMARKS / "corpus_summary.tsv"


use rule summary as dataset_summary with:
    input:
        **CORPUS_RESULTS,
        **SYSTEM_RESULTS,
    output:
        results=directory(ONE_DATASET / "summary"),
    log:
        LOGS / "datasets/{dataset}.summary.log",
    benchmark:
        BENCHMARKS / "datasets/{dataset}.summary.tsv"


rule verdicts:
    """Write the verdicts as one table. For a user's own data, only when it is asked for."""
    input:
        summary=rules.summary.output.results,
    output:
        reproduction=report(
            RESULTS / "reproduction.csv", caption="captions/reproduction.rst", category="Verdicts"
        ),
    log:
        LOGS / "verdicts.log",
    benchmark:
        BENCHMARKS / "verdicts.tsv"
    priority: 10
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        code=code("verdicts"),
    script:
        "../scripts/verdicts.py"


use rule verdicts as dataset_verdicts with:
    input:
        summary=rules.dataset_summary.output.results,
    output:
        reproduction=ONE_DATASET / "reproduction.csv",
    log:
        LOGS / "datasets/{dataset}.verdicts.log",
    benchmark:
        BENCHMARKS / "datasets/{dataset}.verdicts.tsv"
