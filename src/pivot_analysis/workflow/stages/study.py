"""The `study` stage: one dataset's intervals, controls, health and comparisons."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.pivots.method import Method
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame
from pivot_analysis.study.dataset import study_tables


def study(
    corpus_folder: StrPath,
    pivot_folders: Mapping[str, StrPath],
    baselines: Mapping[str, StrPath],
    weights: StrPath,
    methods: Mapping[str, Method],
    settings: Mapping[str, Any],
    examples: Mapping[str, Any],
    folder: StrPath,
) -> None:
    """Write one table for each part of the study. `baselines` holds their predictions."""
    corpus = Corpus.load(corpus_folder)
    files = {("pivot", name): Path(f, "predictions.parquet") for name, f in pivot_folders.items()}
    files |= {(model, ""): Path(path) for model, path in baselines.items()}
    predictions = {key: _read_predictions(path) for key, path in files.items()}
    thresholds = examples["p0"], examples["f0"]
    tables = study_tables(corpus, methods, predictions, read_frame(weights), thresholds, **settings)
    with atomic_path(folder) as partial:
        for name, table in tables.items():
            write_frame(partial / f"{name}.parquet", table)
            if name != "examples" and len(table):
                write_csv(partial / f"{name}.csv", table.assign(**corpus.info.labels), "%.10g")


def _read_predictions(path: StrPath) -> dict[str, np.ndarray]:
    table = read_frame(path)
    return {s: table.loc[table["split"] == s, "prediction"].to_numpy() for s in ("dev", "test")}
