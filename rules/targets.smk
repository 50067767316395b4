# What can be asked for besides `all`: one dataset by its name, `transfer` and `download`.

from pivot_analysis.workflow import targets



def dataset_outputs(dataset):
    """Everything that is built for one dataset alone. For use in input functions."""
    if not is_available(dataset):
        return []
    analysis = analysis_outputs(dataset) if dataset in ANALYSED else []
    trained = transfer_outputs(dataset) if is_trained(dataset) else []
    return [*analysis, *trained, *evaluation_outputs([dataset])]


def finished_outputs(wildcards):
    """An input function: everything that the report shows."""
    return [path for dataset in DATASETS for path in dataset_outputs(dataset)]


def closing_message():
    """What a successful run ends with."""
    asked = list(workflow.dag_settings.targets)
    notes = [data_message(), evaluation_plan.closing_message(MODEL_RECORDS)]
    return "\n".join(filter(None, [*notes, targets.what_next(asked, DATASETS, RESULTS)]))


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
        expand(rules.environment.log, kind=["data", "analysis", "torch", "evaluation", "report"]),
    localrule: True


with config_errors():
    targets.check_names(config["datasets"], ["all", *(rule.name for rule in workflow.rules)])

for name in DATASETS:

    rule:
        name:
            name
        input:
            require_some([name]),
            lambda wildcards, dataset=name: dataset_outputs(dataset),
        localrule: True
