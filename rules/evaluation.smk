# Style, similarity and fluency of every system, one score, and its agreement with people.
#
# In:  data/{dataset}/corpus and pairs.parquet, pretrained models, and the public ratings
# Out: evaluation/{dataset}/scores/ (the leaderboard and every sentence's scores), and
#      agreement/ (correlations with the ratings, held-out preferences, and the fitted aggregates)


include: "helpers/evaluation.smk"


rule download_models:
    """Download the pretrained models that a dataset's evaluation needs."""
    output:
        record=MODEL_RECORD,
    log:
        LOGS / "evaluation/{dataset}.models.log",
    benchmark:
        BENCHMARKS / "evaluation/{dataset}.models.tsv"
    localrule: True
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(60),
    params:
        names=lambda wildcards: needed_models(wildcards.dataset),
        retry_token=model_retry_token,
        code=code("download_models"),
    script:
        "../scripts/download_models.py"


rule evaluate:
    """Score and rank a dataset's systems, and score its rated outputs."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
        pairs=RESULTS / "data/{dataset}/pairs.parquet",
        systems=RESULTS / "data/{dataset}/systems.json",
        models=lambda wildcards: model_records([wildcards.dataset]),
        ratings=lambda wildcards: [rules.ratings.output.ratings] * is_rated(wildcards.dataset),
        own=lambda wildcards: evaluation_plan.own_files(evaluation_config(wildcards.dataset)),
    output:
        folder=directory(SCORES),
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
        mem_mb=scaled(4000, per_mb=8),
        runtime=scaled(30, per_mb=0.05),
    params:
        settings=settings("evaluation"),
        device=config["device"],
        seed=dataset_seed,
        code=code("evaluate"),
    script:
        "../scripts/evaluate.py"


rule example:
    """Score Pang's example on a constructed corpus, with the first dataset's scorers."""
    input:
        models=lambda wildcards: model_records(EVALUATED[:1]),
    output:
        table=RESULTS / "evaluation/example.parquet",
    log:
        LOGS / "example.log",
    benchmark:
        BENCHMARKS / "example.tsv"
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(3000),
        runtime=scaled(10),
    params:
        settings=lambda wildcards: evaluation_config(EVALUATED[0]),
        seed=config["seed"],
        code=code("example"),
    script:
        "../scripts/example.py"


rule sentiment_agreement:
    """Compare every measure with Li's and Mir's ratings, and fit the aggregates to Li's."""
    input:
        edition_files(EVALUATED),
        scores=lambda wildcards: evaluation_outputs(filter(is_rated, DATASETS)),
    output:
        folder=directory(RESULTS / "agreement"),
    log:
        LOGS / "agreement.log",
    benchmark:
        BENCHMARKS / "agreement.tsv"
    conda:
        conda_env("analysis")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1000),
        runtime=scaled(15),
    params:
        seed=config["seed"],
        code=code("agreement"),
    script:
        "../scripts/agreement.py"
