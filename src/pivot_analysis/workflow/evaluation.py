"""What the config asks of the evaluation. Every start of Snakemake imports this: keep it light."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from pivot_analysis.evaluation.options import SCORER_SETS, ScorerOptions, default_cache
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath, read_versioned, write_text, write_versioned

Section = Mapping[str, Any]
RATED_DATASETS = ("yelp", "amazon")
RATED_SCORES = ("rated scores", 1)
"""The format and version of what the target `agreement` records about its scorers."""


def scorer_options(section: Section, seed: int, device: str, cache: str | None) -> ScorerOptions:
    """The scorers that an `evaluation` section asks for."""
    return options_from(
        ScorerOptions, section, seed=seed, device=device, cache=default_cache(cache)
    )


def rated_options(asked: ScorerOptions) -> list[ScorerOptions]:
    """The sets of scorers that are compared with human ratings, one of which is `asked`.

    `universal` costs more than all others together, so it is left to the target `agreement`.
    """
    cheap = [name for name in SCORER_SETS if name != "universal" or name == asked.scorers]
    names = ["local"] if asked.scorers == "local" else cheap
    return [asked if name == asked.scorers else asked.with_defaults_of(name) for name in names]


def shipped_options(
    scorers: str, seed: int = 0, device: str = "auto", cache: str | None = None
) -> list[ScorerOptions]:
    """Every set of scorers as it ships, or only `local` if the config's `scorers` are those."""
    names = ["local"] if scorers == "local" else SCORER_SETS
    return [scorer_options({"scorers": name}, seed, device, cache) for name in names]


def model_names(section: Section, rated: bool) -> list[str]:
    """The pretrained models that a dataset needs."""
    asked = options_from(ScorerOptions, section)
    sets = rated_options(asked) if rated else [asked]
    return sorted({name for each in sets for name in each.models.values()})


def own_files(section: Section) -> list[str]:
    """The user's files that the section names, so that editing one reruns the evaluation."""
    named = [section[key] for key in ("vectors", "style_words", "protected", "fit")]
    return [p for p in (*named, *section["scores"]) if isinstance(p, str) and Path(p).is_file()]


@dataclass(frozen=True)
class ModelRecord:
    """What `download_models` found: each model's digest, or why it is missing."""

    found: dict[str, str] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    transient: bool = False
    """Whether a download failed for a reason that may pass, such as a rate limit."""

    def save(self, path: StrPath) -> None:
        """Write versioned JSON. A transient failure also raises the `retry_token`."""
        write_versioned(path, "model record", 1, asdict(self))
        if self.transient:
            write_text(f"{path}.retries", "." * (retry_token(path) + 1))

    @classmethod
    def load(cls, path: StrPath | None) -> Self:
        """Read a file from `save`. Without one, no model is missing."""
        exists = path and Path(path).exists()
        return cls(**read_versioned(str(path), "model record", 1)) if exists else cls()

    def available(self, asked: ScorerOptions) -> ScorerOptions:
        """The options themselves, or the local scorers if one of their models is missing."""
        lacks_model = self.missing.keys() & set(asked.models.values())
        return asked.with_defaults_of("local") if lacks_model else asked


def retry_token(record: StrPath) -> int:
    """A parameter of `download_models` that changes after each transient failure.

    It is counted beside the record, since Snakemake deletes that before the job starts.
    """
    counter = Path(f"{record}.retries")
    return counter.stat().st_size if counter.exists() else 0


def forget_failures(records: Iterable[StrPath]) -> bool:
    """Delete the records that lack a model, so that the next run tries again. True if any did."""
    failed = [path for path in records if ModelRecord.load(path).missing]
    for path in failed:
        Path(path).unlink()
    return bool(failed)


def closing_message(records: Iterable[StrPath]) -> str:
    """For the end of a run: which models the evaluation had to do without."""
    loaded = [ModelRecord.load(path) for path in records]
    if not (missing := sorted({name for record in loaded for name in record.missing})):
        return ""
    transient = all(record.transient for record in loaded if record.missing)
    return (
        f"These models could not be loaded: {', '.join(missing)}.\nWhere one was needed, only the "
        "`local` scorers were measured, and the report says so. To try again,\nrun "
        + ("the same command." if transient else "the target `refresh`, then the workflow.")
    )
