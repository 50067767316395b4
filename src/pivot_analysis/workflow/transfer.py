"""Which transfer runs the config asks for. Every start of Snakemake imports this: no torch here."""

from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.transfer.settings import ABLATION, MODELS, get_settings
from pivot_analysis.workflow.config import Config, dataset_settings, included_datasets, suggestion

PAPER_DATASETS = ("yelp", "amazon", "gender")


def runs(section: Config) -> list[str]:
    """The runs of one dataset, given its `transfer` section."""
    return [*MODELS, ABLATION] if section["ablation"] else list(MODELS)


def run_config(section: Config, run: str) -> dict[str, Any]:
    """Only what `run` reads of the section, so that other changes do not rerun it."""
    model = "ca" if run == ABLATION else run
    return {"model": model, "size": section["size"], "overrides": section.get(model) or {}}


def trained_datasets(config: Config) -> list[str]:
    """The included datasets to train on. Settings that contradict each other are an error."""
    known, wanted = config["datasets"], config["transfer"]["datasets"]
    if wanted is None:
        wanted = [
            n for n, entry in known.items() if n in PAPER_DATASETS or (entry or {}).get("path")
        ]
    for name in wanted:
        if name not in known:
            raise InputError(f"'transfer.datasets': no dataset '{name}'. {suggestion(name, known)}")
        section = dataset_settings(config, name, "transfer")
        for model in MODELS:
            get_settings(model, section["size"], **section[model] or {})
    return [name for name in included_datasets(config) if name in wanted]
