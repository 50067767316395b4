"""The workflow's pivot stage: one dataset under both protocols."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.data.corpus import Corpus
from pivot_analysis.data.records import read_stop_words
from pivot_analysis.files import StrPath, atomic_path, write_frame, write_text
from pivot_analysis.pivots.fit import PivotFit, fit_pivots
from pivot_analysis.pivots.protocol import Protocol, get_protocol
from pivot_analysis.report.escape import write_csv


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


def save_fit(fit: PivotFit, folder: StrPath) -> None:
    """Write the lexicon, the grid, the histogram and the predictions, as one folder."""
    labels = {key: fit.corpus.meta.get(key, "") for key in ("dataset", "edition")}
    labels["protocol"] = fit.protocol.name
    grid = fit.grid.assign(chosen=(fit.grid["p0"] == fit.p0) & (fit.grid["f0"] == fit.f0))
    predictions = [
        pd.DataFrame({"split": name, "label": split.labels, "prediction": fit.predict(name)})
        for name, split in fit.corpus.splits.items()
        if name != "train"
    ]
    with atomic_path(folder) as partial:
        fit.lexicon.save(partial / "lexicon.json")
        write_csv(partial / "lexicon.csv", fit.lexicon.table.assign(**labels))
        write_text(partial / "grid.csv", grid.assign(**labels).to_csv(index=False))
        write_frame(partial / "grid.parquet", grid)
        write_frame(partial / "histogram.parquet", fit.histogram())
        write_frame(partial / "predictions.parquet", pd.concat(predictions))


def mine_dataset(
    corpus: StrPath,
    stop_words: StrPath,
    settings: Mapping[str, Any],
    seed: int,
    folders: Mapping[str, StrPath],
) -> None:
    """Mine a stored corpus into one folder for each named protocol."""
    loaded, miner = Corpus.load(corpus), Miner.load(settings, stop_words, seed)
    for name, folder in folders.items():
        fit = miner.fit(loaded, miner.protocol(name))
        print(f"{name}: {fit.pivots.sum():,} pivots at p0 = {fit.p0}, f0 = {fit.f0}")
        save_fit(fit, Path(folder))
