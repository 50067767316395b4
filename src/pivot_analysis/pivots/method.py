"""How pivots are mined."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.records import read_stop_words
from pivot_analysis.pivots.fit import PivotFit, fit_pivots
from pivot_analysis.pivots.protocol import Protocol, get_protocol
from pivot_analysis.storage import StrPath


@dataclass(frozen=True)
class Miner:
    """A dataset's `pivots` settings from the config, with its stop words and seed."""

    settings: Mapping[str, Any]
    stop_words: Collection[str]
    seed: int

    @classmethod
    def load(cls, settings: Mapping[str, Any], stop_words: StrPath, seed: int) -> Miner:
        """With the stop words of a stored list."""
        return cls(settings, read_stop_words(stop_words)[0], seed)

    def protocol(self, name: str, **changes: Any) -> Protocol:
        """A protocol as configured, with further changes."""
        return get_protocol(name, **{**self.settings[name], **changes})

    def options(self, **changes: Any) -> dict[str, Any]:
        """The grid, stop words and seed, as keyword arguments."""
        grid = {key: self.settings[key] for key in ("p0", "f0")}
        return {**grid, "stop_words": self.stop_words, "seed": self.seed, **changes}

    def fit(self, corpus: Corpus, protocol: Protocol, **changes: Any) -> PivotFit:
        """Mine `corpus` over the configured grid."""
        return fit_pivots(corpus, protocol, **self.options(**changes))
