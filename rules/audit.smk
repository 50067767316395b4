# What transfer systems change: modified words, pivot share, masked distance and parse trees.
#
# In:  data/{dataset}/corpus and released.parquet, and transfer/{dataset}/*/outputs.tsv if trained
# Out: swap/{dataset}/ (the pivot-swap baseline), data/{dataset}/pairs.parquet (every system),
#      audit/{dataset}/ (totals, per-pair edits, controls, the sweep and the ablation), and
#      hybrids/{dataset}/ (which edits carry a transfer under a pretrained judge)


rule pivot_swap:
    """Rewrite test sentences by swapping pivots alone, and measure how often that succeeds."""
    input:
        corpus=CORPUS,
        released=RESULTS / "data/{dataset}/released.parquet",
        systems=RESULTS / "data/{dataset}/released.json",
    output:
        pairs=SWAP / "pairs.parquet",
        success=SWAP / "success.parquet",
    log:
        LOGS / "pivot_swap/{dataset}.log",
    benchmark:
        BENCHMARKS / "pivot_swap/{dataset}.tsv"
    priority: 10
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(1500, per_mb=8),
        runtime=scaled(10, per_mb=0.02),
    params:
        settings=lambda wildcards: settings("audit")(wildcards)["swap"],
        seed=dataset_seed,
        code=code("pivot_swap"),
    script:
        "../scripts/pivot_swap.py"


rule collect_pairs:
    """Join the released, trained and pivot-swap outputs in one table, and flag failed systems."""
    input:
        trained=model_files("outputs.tsv"),
        summaries=model_files("summary.json"),
        released=RESULTS / "data/{dataset}/released.parquet",
        systems=RESULTS / "data/{dataset}/released.json",
        swap=SWAP / "pairs.parquet",
    output:
        pairs=RESULTS / "data/{dataset}/pairs.parquet",
        systems=RESULTS / "data/{dataset}/systems.json",
    log:
        LOGS / "collect_pairs/{dataset}.log",
    benchmark:
        BENCHMARKS / "collect_pairs/{dataset}.tsv"
    priority: 10
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(500, per_mb=20),
        runtime=scaled(10),
    params:
        code=code("collect_pairs"),
    script:
        "../scripts/collect_pairs.py"


rule audit:
    """Measure and compare every system's edits under both protocols, and its structure."""
    input:
        corpus=CORPUS,
        pairs=RESULTS / "data/{dataset}/pairs.parquet",
        systems=RESULTS / "data/{dataset}/systems.json",
        stop_words=STOP_WORDS,
    output:
        folder=directory(AUDIT),
        lexicon=AUDIT / "lexicon.json",
        strong=AUDIT / "strong_lexicon.json",
        summary=AUDIT / "summary.parquet",
        pairs=AUDIT / "pairs.parquet",
        comparisons=AUDIT / "comparisons.parquet",
        warnings=AUDIT / "warnings.parquet",
        substitutions=AUDIT / "substitutions.parquet",
        survivors=AUDIT / "survivors.parquet",
        examples=AUDIT / "examples.parquet",
        sweep=AUDIT / "sweep.parquet",
        ablation=AUDIT / "ablation.parquet",
        structure=AUDIT / "structure.parquet",
        kind_examples=AUDIT / "kind_examples.parquet",
        csv=[AUDIT / f"{name}.csv" for name in ("summary", "pairs", "comparisons", "survivors")],
    log:
        LOGS / "audit/{dataset}.log",
    benchmark:
        BENCHMARKS / "audit/{dataset}.tsv"
    priority: 10
    conda:
        conda_env("syntax")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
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


rule rejudge:
    """Ask the pretrained style classifier which edits carry each success, and on which sources."""
    input:
        lexicon=AUDIT / "lexicon.json",
        strong=AUDIT / "strong_lexicon.json",
        scores=SCORES / "summary.json",
        systems=RESULTS / "data/{dataset}/systems.json",
        models=dataset_models,
    output:
        folder=directory(REJUDGED),
        table=REJUDGED / "hybrids.parquet",
        csv=REJUDGED / "hybrids.csv",
    log:
        LOGS / "hybrids/{dataset}.log",
    benchmark:
        BENCHMARKS / "hybrids/{dataset}.tsv"
    priority: 1
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        gpu=one_gpu,
        slurm_partition=gpu_partition,
        mem_mb=scaled(2000),
        runtime=scaled(20),
    params:
        evaluation=settings("evaluation"),
        sizes=lambda wildcards: settings("audit")(wildcards)["rejudged_pairs"],
        device=config["device"],
        seed=dataset_seed,
        code=code("rejudge"),
    script:
        "../scripts/rejudge.py"
