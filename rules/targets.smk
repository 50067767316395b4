# What can be asked for besides `all`: one dataset by its name, `reproduction`, `transfer` and
# `download`.


rule reproduction:
    """Build the paper's tables and figures, and the verdicts. It needs no pretrained model."""
    input:
        edition_files(ANALYSED),
        rules.draw_corpora.output,
        rules.draw_systems.output,
        rules.draw_measured.output,
        RESULTS / "reproduction.csv",
    localrule: True


rule transfer:
    """Train CG and CA, and bring the tables, the evaluation and the report up to date."""
    input:
        require_some(TRANSFER_DATASETS),
        edition_files(DATASETS),
        RESULTS / "report.html",
    localrule: True


rule environment:
    """Under `--sdm conda`, build one environment now. Checkpoints hide most of them until later."""
    log:
        LOGS / "environments/{kind}.log",
    benchmark:
        BENCHMARKS / f"environments/{{kind}}.{RUN}.tsv"
    priority: 1
    localrule: True
    conda:
        lambda wildcards: conda_env(wildcards.kind)
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(5),
    script:
        "../scripts/environment.py"


rule download:
    """Fetch all data and models and build all environments, so that no later job needs a network."""
    input:
        rules.download_data.log,
        MODEL_RECORDS,
        expand(
            rules.environment.log,
            kind=["data", "analysis", "syntax", "torch", "evaluation", "report"],
        ),
    localrule: True


with config_errors():
    configuration.check_names(config["datasets"], ["all", *(rule.name for rule in workflow.rules)])

for name in DATASETS:

    rule:
        """Build this dataset's page, and print its answer and any published values."""
        name:
            name
        input:
            require_some([name]),
            unpack(lambda wildcards, dataset=name: dataset_results(dataset)),
        log:
            LOGS / f"datasets/{name}.answer.log",
        benchmark:
            BENCHMARKS / f"datasets/{name}.answer.{RUN}.tsv"
        priority: 1
        localrule: True
        conda:
            conda_env("report")
        threads: 1
        resources:
            mem_mb=scaled(500),
            runtime=scaled(5),
        params:
            code=code("answer"),
        script:
            "../scripts/answer.py"
