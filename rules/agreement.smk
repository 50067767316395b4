# The target `agreement`: every measure against the rated sets of every task. It takes longer than
# the rest of the workflow together, so the default target leaves it out.
#
# In:  the rated sets and their corpora in the registry, and pretrained models
# Out: ratings/agreement.html, and ratings/agreement/ (its tables, and the fits that ship)


include: "helpers/agreement.smk"


wildcard_constraints:
    corpus="|".join(map(re.escape, RATED_CORPORA)),


rule rated_data:
    """Download and prepare a corpus, and sample the rated sets that are scored on it."""
    output:
        folder=directory(RATINGS / "data/{corpus}"),
    log:
        LOGS / "ratings/{corpus}.data.log",
    benchmark:
        BENCHMARKS / "ratings/{corpus}.data.tsv"
    localrule: True
    conda:
        conda_env("data")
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


use rule download_models as download_rated_models with:
    output:
        record=RATED_MODELS,
    log:
        LOGS / "ratings/models.log",
    benchmark:
        BENCHMARKS / "ratings/models.tsv"
    params:
        names=RATED_MODEL_NAMES,
        retry_token=evaluation_plan.retry_token(RATED_MODELS),
        code=code("download_models"),


rule rated_scores:
    """Score a corpus's rated outputs, and cheats, with every set of scorers."""
    input:
        data=rules.rated_data.output.folder,
        models=RATED_MODELS,
    output:
        folder=directory(RATINGS / "scores/{corpus}"),
    log:
        LOGS / "ratings/{corpus}.scores.log",
    benchmark:
        BENCHMARKS / "ratings/{corpus}.scores.tsv"
    priority: 2
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(5000),
        runtime=scaled(90),
    params:
        scorers=config["evaluation"]["scorers"],
        device=config["device"],
        seed=config["seed"],
        code=code("rated_scores"),
    script:
        "../scripts/rated_scores.py"


rule task_agreement:
    """Fit the blend, G and f with each task held out, and compare every measure with people."""
    input:
        scores=expand(rules.rated_scores.output.folder, corpus=RATED_CORPORA),
    output:
        folder=directory(RATINGS / "agreement"),
    log:
        LOGS / "ratings/agreement.log",
    benchmark:
        BENCHMARKS / "ratings/agreement.tsv"
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(2000),
        runtime=scaled(20),
    params:
        seed=config["seed"],
        code=code("task_agreement"),
    script:
        "../scripts/task_agreement.py"


rule agreement_page:
    """Write the page of agreement across tasks."""
    input:
        tables=rules.task_agreement.output.folder,
    output:
        page=report(RATINGS / "agreement.html", category="Report"),
    log:
        LOGS / "ratings/page.log",
    benchmark:
        BENCHMARKS / "ratings/page.tsv"
    conda:
        conda_env("report")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        code=code("agreement_page"),
    script:
        "../scripts/agreement_page.py"


rule agreement:
    """Compare every measure with people's ratings, on every task that has any."""
    input:
        rules.agreement_page.output.page,
        [rules.sentiment_agreement.output.folder] * any(map(is_rated, EVALUATED)),
    localrule: True
