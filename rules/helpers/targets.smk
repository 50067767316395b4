# Names and input functions for ../targets.smk.

from pivot_analysis.workflow import targets


def dataset_outputs(dataset):
    """Everything that is built for one dataset alone. For use in input functions."""
    if not is_available(dataset):
        return []
    analysis = analysis_outputs(dataset) if dataset in ANALYSED else []
    trained = transfer_outputs(dataset) if is_trained(dataset) else []
    return [*analysis, *trained, *evaluation_outputs([dataset]), *rejudged_outputs([dataset])]


def finished_outputs(wildcards):
    """An input function: everything that the report shows."""
    return [path for dataset in DATASETS for path in dataset_outputs(dataset)]


def closing_message():
    """What a successful run ends with."""
    asked = list(workflow.dag_settings.targets)
    notes = [data_message(), evaluation_plan.closing_message(MODEL_RECORDS)]
    if results := targets.what_next(asked, DATASETS, RESULTS):
        notes += [parser_message(), results]
    return "\n".join(filter(None, notes))
