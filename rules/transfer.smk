# Training CG and CA, and following the audit over their training.
#
# In:  data/{dataset}/corpus, pivots/{dataset}/paper, data/stop_words.json
# Out: transfer/{dataset}/{run}/: outputs.tsv, summary.json, the model, and each check on dev
#      transfer/{dataset}/training/: losses, success against content and the audit, over training
#
# transfer/{dataset}/checkpoints is no rule's output, so Snakemake leaves it when a job fails, and
# the next attempt resumes from it.


include: "helpers/transfer.smk"


rule transfer_train:
    """Train CG or CA, choose a checkpoint on dev, and rewrite the test sentences."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
        warmup=shared_warmup,
    output:
        pairs=RUN_FOLDER / "outputs.tsv",
        summary=RUN_FOLDER / "summary.json",
        checks=RUN_FOLDER / "checks.parquet",
        dev=RUN_FOLDER / "dev_outputs.parquet",
        model=directory(RUN_FOLDER / "model"),
    log:
        LOGS / "transfer/{dataset}.{run}.log",
    benchmark:
        BENCHMARKS / "transfer/{dataset}.{run}.tsv"
    wildcard_constraints:
        run="cg|ca|ca-no-adversary",
    conda:
        conda_env("torch")
    threads: 1
    resources:
        processors=1,
        mem_mb=by_size(scaled(2500, per_mb=10), scaled(8000, per_mb=10)),
        # A retry resumes from the last check, so it needs no more time.
        runtime=by_size(scaled(90), scaled(240, per_mb=6), grows=False),
    params:
        settings=lambda wildcards: transfer_plan.run_config(
            transfer_config(wildcards.dataset), wildcards.run
        ),
        device=config["device"],
        seed=dataset_seed,
        code=code("transfer_train"),
    script:
        "../scripts/transfer_train.py"


rule transfer_training:
    """Audit the dev rewrites of every check, and draw them over training."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
        stop_words=RESULTS / "data/stop_words.json",
        pivots=RESULTS / "pivots/{dataset}/paper",
        checks=run_files("checks.parquet"),
        dev=run_files("dev_outputs.parquet"),
        structure=RESULTS / "transfer/{dataset}/structure.parquet",
    output:
        folder=directory(RESULTS / "transfer/{dataset}/training"),
    log:
        LOGS / "transfer/{dataset}.training.log",
    benchmark:
        BENCHMARKS / "transfer/{dataset}.training.tsv"
    conda:
        conda_env("report")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1500, per_mb=4),
        runtime=scaled(10, per_mb=0.02),
    params:
        settings=settings("pivots"),
        seed=dataset_seed,
        code=code("transfer_training"),
    script:
        "../scripts/transfer_training.py"
