# Training CG and CA, and following the audit over their training.
#
# In:  data/{dataset}/corpus, audit/{dataset}/lexicon.json, data/stop_words.json
# Out: transfer/{dataset}/{run}/: outputs.tsv, summary.json, the model, and each check on dev
#      transfer/{dataset}/audit.parquet: the audit of each check under both protocols
#      transfer/{dataset}/training/: losses, success against content and the audit, over training
#
# transfer/{dataset}/checkpoints is no rule's output, so Snakemake leaves it when a job fails, and
# the next attempt resumes from it.

TRAINING_FIGURES = ["losses", "tradeoff", "audit", "structure"]


rule train_transfer:
    """Train CG or CA, choose a checkpoint on dev, and rewrite the test sentences."""
    input:
        corpus=CORPUS,
        warmup=shared_warmup,
    output:
        pairs=TRANSFER / "{run}/outputs.tsv",
        summary=TRANSFER / "{run}/summary.json",
        checks=TRANSFER / "{run}/checks.parquet",
        dev=TRANSFER / "{run}/dev_outputs.parquet",
        model=directory(TRANSFER / "{run}/model"),
    log:
        LOGS / "transfer/{dataset}.{run}.log",
    benchmark:
        BENCHMARKS / "transfer/{dataset}.{run}.tsv"
    wildcard_constraints:
        run="cg|ca|ca-no-adversary",
    priority: 0  # whatever needs no training goes first
    conda:
        conda_env("torch")
    threads: 1
    resources:
        processors=1,
        gpu=one_gpu,
        slurm_partition=gpu_partition,
        mem_mb=by_size(scaled(2500, per_mb=10), scaled(8000, per_mb=10)),
        # A retry resumes from the last check, so it needs no more time.
        runtime=by_size(scaled(90), scaled(240, per_mb=6), grows=False),
    params:
        settings=lambda wildcards: transfer_plan.run_config(
            section_of(wildcards.dataset, "transfer"), wildcards.run
        ),
        checkpoints=str(TRANSFER / "checkpoints"),
        device=config["device"],
        seed=dataset_seed,
        code=code("train_transfer"),
    script:
        "../scripts/train_transfer.py"


rule audit_training:
    """Audit the dev rewrites of every check, with their trees, hybrids and kinds."""
    input:
        corpus=CORPUS,
        stop_words=STOP_WORDS,
        lexicon=AUDIT / "lexicon.json",
        checks=lambda wildcards: run_files("checks.parquet", wildcards.dataset),
        dev=lambda wildcards: run_files("dev_outputs.parquet", wildcards.dataset),
    output:
        table=TRANSFER / "audit.parquet",
    log:
        LOGS / "transfer/{dataset}.audit.log",
    benchmark:
        BENCHMARKS / "transfer/{dataset}.audit.tsv"
    priority: 10
    conda:
        conda_env("syntax")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(2000, per_mb=8),
        runtime=scaled(20, per_mb=0.05),
    params:
        pivots=settings("pivots"),
        settings=settings("audit"),
        parser=installed_parser,
        seed=dataset_seed,
        code=code("audit_training"),
    script:
        "../scripts/audit_training.py"


rule plot_training:
    """Draw the losses, success against content, the audit and the structure over training."""
    input:
        table=rules.audit_training.output.table,
    output:
        folder=directory(TRANSFER / "training"),
        table=TRANSFER / "training/training.parquet",
        csv=TRANSFER / "training/training.csv",
        png=figure_files(TRANSFER / "training", TRAINING_FIGURES, "png"),
        pdf=figure_files(TRANSFER / "training", TRAINING_FIGURES, "pdf"),
    log:
        LOGS / "transfer/{dataset}.training.log",
    benchmark:
        BENCHMARKS / "transfer/{dataset}.training.tsv"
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
        code=code("plot_training"),
    script:
        "../scripts/plot_training.py"
