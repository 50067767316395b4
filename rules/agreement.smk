# The target `agreement`: every measure against the rated sets of every task. It takes as long as
# the rest of the workflow without training, so the default target leaves it out.
#
# In:  the rated sets and their corpora in the registry, and pretrained models
# Out: ratings/agreement.html, and ratings/agreement/ (its tables, and the fits that ship)

RATINGS = RESULTS / "ratings"


rule rated_data:
    """Download and prepare a corpus, and sample the rated sets that are scored on it."""
    output:
        corpus=directory(RATINGS / "data/{corpus}/corpus"),
        rated=RATINGS / "data/{corpus}/rated.parquet",
        rivals=RATINGS / "data/{corpus}/rivals.parquet",
    log:
        LOGS / "ratings/{corpus}.data.log",
    benchmark:
        BENCHMARKS / "ratings/{corpus}.data.tsv"
    priority: 1
    localrule: True
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        downloads=1,
        mem_mb=scaled(2000),
        runtime=scaled(120),
    params:
        settings=pinned_edition,
        entry=rated_entry,
        seed=config["seed"],
        code=code("rated_data"),
    script:
        "../scripts/rated_data.py"


rule rated_scores:
    """Score a corpus's rated outputs, and cheats, with every set of scorers."""
    input:
        corpus=rules.rated_data.output.corpus,
        rated=rules.rated_data.output.rated,
        rivals=rules.rated_data.output.rivals,
        models=model_records(RATED_USED),
    output:
        rated=RATINGS / "scores/{corpus}/rated.parquet",
        cheats=RATINGS / "scores/{corpus}/cheats.parquet",
        scorers=RATINGS / "scores/{corpus}/scorers.json",
    log:
        LOGS / "ratings/{corpus}.scores.log",
    benchmark:
        BENCHMARKS / "ratings/{corpus}.scores.tsv"
    priority: 1
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        gpu=one_gpu,
        slurm_partition=gpu_partition,
        mem_mb=scaled(3000),
        runtime=scaled(90),
    params:
        sets=RATED_SCORERS,
        device=config["device"],
        seed=config["seed"],
        code=code("rated_scores"),
    script:
        "../scripts/rated_scores.py"


rule task_agreement:
    """Fit the blend, G and f with each task held out, and compare every measure with people."""
    input:
        rated=expand(rules.rated_scores.output.rated, corpus=RATED_CORPORA),
        cheats=expand(rules.rated_scores.output.cheats, corpus=RATED_CORPORA),
        scorers=expand(rules.rated_scores.output.scorers, corpus=RATED_CORPORA),
    output:
        page=report(RATINGS / "agreement.html", category="Report"),
        correlations=RATINGS / "agreement/correlations.csv",
        system_order=RATINGS / "agreement/system_order.csv",
        cheats=RATINGS / "agreement/cheats.csv",
        blend=RATINGS / "agreement/blend.json",
        fits=directory(RATINGS / "agreement/fits"),
    log:
        LOGS / "ratings/agreement.log",
    benchmark:
        BENCHMARKS / "ratings/agreement.tsv"
    priority: 1
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        slurm_partition=cpu_partition,
        mem_mb=scaled(2000),
        runtime=scaled(20),
    params:
        seed=config["seed"],
        code=code("task_agreement"),
    script:
        "../scripts/task_agreement.py"


rule agreement:
    """Compare every measure with people's ratings, on every task that has any."""
    input:
        rules.task_agreement.output.page,
    localrule: True
