"""What the config asks of the evaluation. Every start of Snakemake imports this: keep it light."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.settings import SCORER_SETS, Settings
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

Section = Mapping[str, Any]
COPY, RANDOM = "Copy (control)", "Random (control)"
RATED_DATASETS = ("yelp", "amazon")
_MODELS_FORMAT, _MODELS_VERSION = "model record", 1
_SUMMARY_FORMAT, _SUMMARY_VERSION = "dataset evaluation", 1
_NO_MODELS: dict[str, Any] = dict.fromkeys(("encoder", "language_model", "style_model"))


def scorer_settings(section: Section, **more: Any) -> Settings:
    """The scorers of a dataset's leaderboard."""
    names = {field.name for field in fields(Settings)}
    return Settings(**{key: value for key, value in section.items() if key in names}, **more)


def as_shipped(settings: Settings, scorers: str) -> Settings:
    """The same settings with a set of scorers as it ships, and none of the user's models."""
    return replace(settings, scorers=scorers, **_NO_MODELS)


def with_set(settings: Settings, scorers: str) -> Settings:
    """`settings` themselves if they name this set of scorers, and otherwise `as_shipped`."""
    return settings if scorers == settings.scorers else as_shipped(settings, scorers)


def rated_sets(section: Section) -> list[str]:
    """The sets of scorers that are held against human ratings."""
    return ["local"] if section["scorers"] == "local" else list(SCORER_SETS)


def model_names(section: Section, rated: bool) -> list[str]:
    """The pretrained models that a dataset needs."""
    sets = rated_sets(section) if rated else [section["scorers"]]
    chosen = (with_set(scorer_settings(section), name).models.values() for name in sets)
    return sorted({name for names in chosen for name in names})


def own_files(section: Section) -> list[str]:
    """The user's files that the section names, so that editing one reruns the evaluation."""
    named = [section[key] for key in ("vectors", "style_words", "protected", "fit")]
    return [
        path
        for path in (*named, *section["scores"])
        if isinstance(path, str) and Path(path).is_file()
    ]


def write_summary(folder: StrPath, summary: Mapping[str, Any]) -> None:
    """Record what one dataset's evaluation rests on."""
    write_versioned(Path(folder, "summary.json"), _SUMMARY_FORMAT, _SUMMARY_VERSION, summary)


def read_summary(folder: StrPath) -> dict[str, Any]:
    """Read what `write_summary` wrote."""
    return read_versioned(Path(folder, "summary.json"), _SUMMARY_FORMAT, _SUMMARY_VERSION)


def write_models(path: StrPath, found: Mapping[str, str], missing: Mapping[str, str]) -> None:
    """Record each model's digest, or why it is missing."""
    write_versioned(path, _MODELS_FORMAT, _MODELS_VERSION, {"found": found, "missing": missing})


def missing_models(records: Iterable[StrPath]) -> dict[str, str]:
    """The models that could not be had, with the reasons. A record that is absent lists none."""
    missing: dict[str, str] = {}
    for path in records:
        try:
            missing |= read_versioned(path, _MODELS_FORMAT, _MODELS_VERSION)["missing"]
        except InputError:
            if Path(path).exists():
                raise
    return missing


def forget_failures(records: Iterable[StrPath]) -> bool:
    """Delete the records that lack a model, so that the next run tries again. True if any did."""
    failed = [path for path in records if missing_models([path])]
    for path in failed:
        Path(path).unlink()
    return bool(failed)


def closing_message(records: Iterable[StrPath]) -> str:
    """For the end of a run: which models the evaluation had to do without."""
    if not (missing := missing_models(records)):
        return ""
    return (
        f"These models could not be loaded: {', '.join(missing)}.\nWhere one was needed, only the "
        "`local` scorers were measured, and the report says so. To try again,\nrun the target "
        "`refresh`, then the workflow."
    )
