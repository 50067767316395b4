# What transfer systems change: modified words, pivot share, masked distance and parse trees.
#
# In:  data/{dataset}/corpus and released.parquet, and transfer/{dataset}/*/outputs.tsv if trained
# Out: swap/{dataset}/ (the pivot-swap baseline), data/{dataset}/pairs.parquet (every system),
#      audit/{dataset}/ (totals, per-pair edits, controls, the sweep and the ablation)


include: "helpers/audit.smk"


rule pivot_swap:
    """Rewrite test sentences by swapping pivots alone, and measure how often that succeeds."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
        released=RESULTS / "data/{dataset}/released.parquet",
    output:
        pairs=RESULTS / "swap/{dataset}/pairs.parquet",
        success=RESULTS / "swap/{dataset}/success.parquet",
    log:
        LOGS / "pivot_swap/{dataset}.log",
    benchmark:
        BENCHMARKS / "pivot_swap/{dataset}.tsv"
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1500, per_mb=8),
        runtime=scaled(10, per_mb=0.02),
    params:
        settings=lambda wildcards: settings("audit")(wildcards)["swap"],
        seed=dataset_seed,
        code=code("pivot_swap"),
    script:
        "../scripts/pivot_swap.py"


rule collect_pairs:
    """Join the released outputs, our trained models' and the pivot swap's in one table."""
    input:
        unpack(trained_outputs),
        released=RESULTS / "data/{dataset}/released.parquet",
        systems=RESULTS / "data/{dataset}/released.json",
        swap=RESULTS / "swap/{dataset}/pairs.parquet",
    output:
        pairs=RESULTS / "data/{dataset}/pairs.parquet",
        systems=RESULTS / "data/{dataset}/systems.json",
    log:
        LOGS / "collect_pairs/{dataset}.log",
    benchmark:
        BENCHMARKS / "collect_pairs/{dataset}.tsv"
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(500, per_mb=20),
        runtime=scaled(10),
    params:
        code=code("collect_pairs"),
    script:
        "../scripts/collect_pairs.py"


rule audit:
    """Measure and compare every system's edits under both protocols, and its structure."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
        pairs=RESULTS / "data/{dataset}/pairs.parquet",
        systems=RESULTS / "data/{dataset}/systems.json",
        stop_words=RESULTS / "data/stop_words.json",
    output:
        directory(RESULTS / "audit/{dataset}"),
    log:
        LOGS / "audit/{dataset}.log",
    benchmark:
        BENCHMARKS / "audit/{dataset}.tsv"
    conda:
        conda_env("syntax")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1500, per_mb=8),
        runtime=scaled(15, per_mb=0.05),
    params:
        pivots=settings("pivots"),
        settings=settings("audit"),
        parser=installed_parser,
        seed=dataset_seed,
        code=code("audit"),
    script:
        "../scripts/audit.py"
