"""What is known about a corpus besides its sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from pivot_analysis.options import options_from


@dataclass(frozen=True)
class CorpusInfo:
    """Where a corpus came from and how it was prepared."""

    dataset: str = ""
    title: str = ""
    edition: str = ""
    kind: str = ""
    """The kind of edition, or `user` or `synthetic`."""
    offensive: bool = False
    """Whether reports must leave out its sentences."""
    evaluation_only: bool = False
    seed: int = 0
    cut: Sequence[str] = ()
    """The splits that were cut from a user's training data."""
    dev_from_train: bool = False
    """Whether dev was cut from train, so that a tuned model is refitted on both."""
    dev_rows: Sequence[int] = ()
    """The positions of the dev sentences in the original training data, if known."""
    label_token: Sequence[str] = ()
    """The splits whose sentences began with their label, which was removed."""
    unescaped: bool = False
    dropped: Mapping[str, int] = field(default_factory=dict)
    """Counts of what preparation left out, by cause."""
    warnings: Sequence[str] = ()
    ngrams: int = 1
    """The longest phrase that counts as a word."""

    @property
    def is_own(self) -> bool:
        """Whether it came from a user's files, as opposed to a pinned edition."""
        return self.kind in ("user", "synthetic")

    @property
    def labels(self) -> dict[str, str]:
        """The columns that name the data on every row of an exported table."""
        return {"dataset": self.dataset, "edition": self.edition}

    def to_dict(self) -> dict[str, Any]:
        """The stored form, in which `dev_from_train` is called `refit`."""
        stored = dict(vars(self))
        stored["refit"] = stored.pop("dev_from_train")
        return stored

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Read the stored form."""
        values = {key: tuple(v) if isinstance(v, list) else v for key, v in stored.items()}
        return options_from(cls, values, dev_from_train=bool(stored.get("refit")))
