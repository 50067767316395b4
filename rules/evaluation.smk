# Style, similarity and fluency of every system, and one score.
#
# In:  data/{dataset}/corpus and pairs.parquet, and pretrained models
# Out: models/ (whether each could be loaded), and evaluation/{dataset}/scores/ (the leaderboard
#      and every sentence's scores)

SCORE_TABLES = ["leaderboard", "intervals", "comparisons", "sentences", "pivot_roles", "survivors"]


rule download_model:
    """Download a pretrained model, by loading it once."""
    output:
        record=MODEL_RECORD,
    log:
        LOGS / "models/{pretrained}.log",
    benchmark:
        BENCHMARKS / "models/{pretrained}.tsv"
    priority: 1
    localrule: True
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(60),
    params:
        model=lambda wildcards: PRETRAINED[wildcards.pretrained]._asdict(),
        code=code("download_model"),
    script:
        "../scripts/download_model.py"


rule evaluate:
    """Score and rank a dataset's systems."""
    input:
        corpus=CORPUS,
        pairs=RESULTS / "data/{dataset}/pairs.parquet",
        systems=RESULTS / "data/{dataset}/systems.json",
        models=dataset_models,
        own=lambda wildcards: evaluation_plan.own_files(section_of(wildcards.dataset, "evaluation")),
    output:
        folder=directory(SCORES),
        summary=SCORES / "summary.json",
        leaderboard=SCORES / "leaderboard.csv",
        intervals=SCORES / "intervals.csv",
        comparisons=SCORES / "comparisons.csv",
        sentences=SCORES / "sentences.csv",
        pivot_roles=SCORES / "pivot_roles.csv",
        survivors=SCORES / "survivors.csv",
        for_the_page=[SCORES / f"{name}.parquet" for name in SCORE_TABLES],
    log:
        LOGS / "evaluation/{dataset}.log",
    benchmark:
        BENCHMARKS / "evaluation/{dataset}.tsv"
    priority: 1
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        gpu=one_gpu,
        slurm_partition=gpu_partition,
        mem_mb=scaled(3000, per_mb=8),
        runtime=scaled(30, per_mb=0.05),
    params:
        settings=settings("evaluation"),
        data=data_settings("path", *data_stage.READER_KEYS),
        device=config["device"],
        seed=dataset_seed,
        code=code("evaluate"),
    script:
        "../scripts/evaluate.py"


rule example:
    """Score Pang's example on a constructed corpus."""
    input:
        models=model_records(evaluation_plan.models_of_sets([EXAMPLE_SCORERS])),
    output:
        table=RESULTS / "evaluation/example.parquet",
    log:
        LOGS / "example.log",
    benchmark:
        BENCHMARKS / "example.tsv"
    priority: 1
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(2000),
        runtime=scaled(10),
    params:
        scorers=EXAMPLE_SCORERS,
        seed=config["seed"],
        code=code("example"),
    script:
        "../scripts/example.py"
