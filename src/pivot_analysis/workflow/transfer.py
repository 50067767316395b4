"""Which datasets rules/transfer.smk trains on."""

from pivot_analysis.errors import InputError
from pivot_analysis.transfer.plan import Section, run_settings
from pivot_analysis.transfer.settings import MODELS
from pivot_analysis.workflow.config import dataset_settings, included_datasets, suggestion

PAPER_DATASETS = ("yelp", "amazon", "gender")


def trained_datasets(config: Section) -> list[str]:
    """The included datasets to train on. Settings that contradict each other are an error."""
    known, wanted = config["datasets"], config["transfer"]["datasets"]
    if wanted is None:
        wanted = [
            n for n, entry in known.items() if n in PAPER_DATASETS or (entry or {}).get("path")
        ]
    for name in wanted:
        if name not in known:
            raise InputError(f"'transfer.datasets': no dataset '{name}'. {suggestion(name, known)}")
        for model in MODELS:
            run_settings(model, dataset_settings(config, name, "transfer"), 0)
    return [name for name in included_datasets(config) if name in wanted]
