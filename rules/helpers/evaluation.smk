# Names and input functions for ../evaluation.smk.

from pivot_analysis.workflow import evaluation as evaluation_plan

SCORES = RESULTS / "evaluation/{dataset}/scores"


def evaluation_config(dataset):
    """The `evaluation` section with one dataset's overrides."""
    return configuration.dataset_settings(config, dataset, "evaluation")


def is_rated(dataset):
    """Whether people have rated outputs for the dataset, and the config asks to use that."""
    registered = not dataset_entry(dataset).get("path")
    wanted = evaluation_config(dataset)["ratings"]
    return wanted and registered and dataset in evaluation_plan.RATED_DATASETS


def needed_models(dataset):
    """The pretrained models that the dataset's evaluation loads."""
    return evaluation_plan.model_names(evaluation_config(dataset), is_rated(dataset))


def model_records(datasets):
    """The records of those datasets that need pretrained models."""
    return expand(str(MODEL_RECORD), dataset=list(filter(needed_models, datasets)))


def model_retry_token(wildcards):
    """A params function that changes after a download failed for a reason that may pass."""
    return evaluation_plan.retry_token(str(MODEL_RECORD).format(**wildcards))


def evaluation_outputs(datasets):
    """The scores of those datasets that are evaluated. For use in input functions."""
    return expand(str(SCORES), dataset=available_datasets(d for d in datasets if d in EVALUATED))


EVALUATED = [dataset for dataset in DATASETS if evaluation_config(dataset)["enabled"]]
EXAMPLE = [RESULTS / "evaluation/example.parquet"] if EVALUATED else []
with config_errors():
    MODEL_RECORDS = model_records(EVALUATED)
