"""The workflow's evaluation across datasets: agreement with people, and the fitted aggregates."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pivot_analysis.evaluation.human.agreement import agreement_tables, rating_fits
from pivot_analysis.evaluation.result import DatasetEvaluation
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame


def measure_agreement(score_folders: Sequence[StrPath], seed: int, folder: StrPath) -> None:
    """Write `correlations`, `preferences`, `system_order` and `fits/`, if there are ratings."""
    evaluations, parts = {}, []
    for path in score_folders:
        if len(part := read_frame(Path(path, "rated.parquet"))):
            evaluation = DatasetEvaluation.load(path)
            evaluations[evaluation.dataset] = evaluation
            parts.append(part.assign(dataset=evaluation.dataset))
    editions = {dataset: each.edition for dataset, each in evaluations.items()}
    with atomic_path(folder) as partial:
        partial.mkdir()
        if not parts:
            return
        rated = pd.concat(parts, ignore_index=True)
        for name, table in agreement_tables(rated, seed).items():
            table = table.assign(edition=table["dataset"].map(editions))
            write_frame(partial / f"{name}.parquet", table)
            write_csv(partial / f"{name}.csv", table, "%.6g")
        for name, fit in rating_fits(rated, evaluations):
            fit.save(partial / "fits" / f"{name}.json")
