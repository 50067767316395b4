"""Which runs the config asks for. Every start of Snakemake imports this: keep it light."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pivot_analysis.transfer.settings import MODELS, Settings, get_settings

ABLATION = "ca-no-adversary"
Section = Mapping[str, Any]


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
