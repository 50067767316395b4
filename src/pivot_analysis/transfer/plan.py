"""Which runs the config asks for. Every start of Snakemake imports this: keep it light."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.transfer.settings import MODELS, Settings, get_settings
from pivot_analysis.workflow.config import dataset_settings, included_datasets, suggestion

ABLATION = "ca-no-adversary"
PAPER_DATASETS = ("yelp", "amazon", "gender")
Section = Mapping[str, Any]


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


def runs(section: Section) -> list[str]:
    """The runs of one dataset, given its `transfer` section."""
    return [*MODELS, ABLATION] if section["ablation"] else list(MODELS)


def _model(run: str) -> str:
    return "ca" if run == ABLATION else run


def run_config(section: Section, run: str) -> dict[str, Any]:
    """Only what `run` reads of the section, so that other changes do not rerun it."""
    return {"size": section["size"], _model(run): section.get(_model(run)) or {}}


def run_settings(run: str, section: Section, seed: int) -> Settings:
    """A run's settings. The ablation is CA with no weight on its adversary."""
    overrides = {"seed": seed, **(section.get(_model(run)) or {})}
    settings = get_settings(_model(run), section["size"], **overrides)
    return replace(settings, style_weight=0.0) if run == ABLATION else settings
