"""The pivot stage: one dataset under both protocols."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, write_frame
from pivot_analysis.workflow.methods import load_methods


def save_fit(fit: PivotFit, folder: StrPath) -> None:
    """Write the lexicon, the grid, the histogram and the predictions, as one folder."""
    labels = {**fit.corpus.info.labels, "protocol": fit.protocol.name}
    grid = fit.grid.assign(chosen=(fit.grid["p0"] == fit.p0) & (fit.grid["f0"] == fit.f0))
    predictions = [
        pd.DataFrame({"split": name, "label": split.labels, "prediction": fit.predict(name)})
        for name, split in fit.corpus.splits.items()
        if name != "train"
    ]
    with atomic_path(folder) as partial:
        fit.lexicon.save(partial / "lexicon.json")
        write_csv(partial / "lexicon.csv", fit.lexicon.table.assign(**labels))
        write_csv(partial / "grid.csv", grid.assign(**labels))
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
    loaded, methods = Corpus.load(corpus), load_methods(settings, stop_words, seed)
    for name, folder in folders.items():
        fit = methods[name].fit(loaded)
        print(f"{name}: {fit.pivots.sum():,} pivots at p0 = {fit.p0}, f0 = {fit.f0}")
        save_fit(fit, folder)
