"""What the config asks of the evaluation. Every start of Snakemake imports this: keep it light."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.recipe import ModelUse, load_recipe
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath, read_versioned

Section = Mapping[str, Any]
FITTED_SETS = ("local", "pretrained", "sentiment", "universal", "multilingual")
MODEL_RECORD = ("model record", 1)
RATED_SCORES = ("rated scores", 1)
"""The formats of what `download_model` and the target `agreement` record."""


def scorer_options(section: Section, seed: int = 0, device: str = "auto") -> ScorerOptions:
    """The scorers that an `evaluation` section asks for."""
    return options_from(ScorerOptions, section, seed=seed, device=device).for_fit(section["fit"])


def models_of(section: Section) -> list[ModelUse]:
    """The pretrained models that an `evaluation` section may need."""
    return list(scorer_options(section).recipes()[1].models.values())


def can_rejudge(section: Section) -> bool:
    """Whether its style is judged or graded by a pretrained classifier of the dataset's classes."""
    style = scorer_options(section).recipes()[1].style
    return bool(style.use) and style.needs_classes


def example_scorers(used: Iterable[ModelUse]) -> str:
    """The scorers of Pang's example, for which no further model is downloaded."""
    return "pretrained" if {*models_of_sets(["pretrained"])} <= {*used} else "local"


def rated_sets(section: Section) -> tuple[str, ...]:
    """The sets that the target `agreement` compares with people: all, unless `local` is asked."""
    return ("local",) if section.get("scorers") == "local" else FITTED_SETS


def models_of_sets(names: Iterable[str]) -> list[ModelUse]:
    """The pretrained models of some shipped sets."""
    return [use for name in names for use in load_recipe(name).models.values()]


def record_name(use: ModelUse) -> str:
    """The name of a model's record, which is the same whichever datasets use it."""
    readable = "".join(c if c.isascii() and c.isalnum() else "-" for c in Path(use.name).name)
    return f"{readable[:60]}-{zlib.crc32(repr(use).encode()):08x}"


def own_files(section: Section) -> list[str]:
    """The user's files that the section names, so that editing one reruns the evaluation."""
    keys = ("scorers", "vectors", "style_words", "protected", "fit")
    named = [*map(section.get, keys), *section["scores"]]
    return [each for each in named if isinstance(each, str) and Path(each).is_file()]


def missing_models(records: Iterable[StrPath]) -> dict[str, str]:
    """Why each model of these records is unavailable, if any is."""
    found = (read_versioned(path, *MODEL_RECORD) for path in records if Path(path).exists())
    return {name: reason for record in found for name, reason in record["missing"].items()}


def available(asked: ScorerOptions, records: Iterable[StrPath]) -> ScorerOptions:
    """The options themselves, or the local scorers if one of their models is missing."""
    needed = {use.name for use in asked.recipes()[1].models.values()}
    if not needed & missing_models(records).keys():
        return asked
    unset: dict[str, Any] = dict.fromkeys(["encoder", "language_model", "style_model"])
    return replace(asked, scorers="local", style_labels=None, **unset)


def forget_failures(records: Iterable[StrPath]) -> bool:
    """Delete the records that lack a model, so that the next run tries again. True if any did."""
    failed = [path for path in set(records) if missing_models([path])]
    for path in failed:
        Path(path).unlink()
    return bool(failed)


def closing_message(records: Iterable[StrPath]) -> str:
    """For the end of a run: which models the evaluation had to do without."""
    if not (missing := sorted(missing_models(records))):
        return ""
    return (
        f"These models could not be loaded: {', '.join(missing)}.\nWhere one was needed, only the "
        "`local` scorers were measured, and the report says so. To try again,\nrun the target "
        "`refresh`, then the workflow."
    )
