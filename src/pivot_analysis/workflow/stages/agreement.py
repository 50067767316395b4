"""The workflow's evaluation across datasets: agreement with people, and the fitted aggregates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.datasets import ratings
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.goals import goal_table
from pivot_analysis.evaluation.human import agreement
from pivot_analysis.evaluation.plan import read_summary
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame

Summaries = Mapping[str, Mapping[str, Any]]


def _stacked(folders: Mapping[str, Path], name: str) -> pd.DataFrame:
    parts = [read_frame(f / f"{name}.parquet").assign(dataset=d) for d, f in folders.items()]
    parts = [part for part in parts if len(part)]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _fits(li: pd.DataFrame, scorers: str, summaries: Summaries) -> dict[str, AggregateFit]:
    """A fit for each dataset and a universal one."""
    datasets = list(li["dataset"].unique())
    fits = {}
    for name, table in agreement.preference_tables(li).items():
        own = [summaries[d] for d in datasets if name in (d, agreement.UNIVERSAL)]
        corpora = {each["corpus"]: f"{each['dataset']} ({each['edition']})" for each in own}
        credit = f"ratings by the {ratings.CREDIT[ratings.LI]} on {' and '.join(corpora.values())}"
        recipe = own[0]["rated_recipes"][scorers]
        if all(each["rated_recipes"][scorers] == recipe for each in own):
            fits[f"{scorers}-{name}"] = AggregateFit.fit(table, recipe, corpora, credit)
    return fits


def summarize_evaluation(dataset_folders: Sequence[StrPath], seed: int, folder: StrPath) -> None:
    """Write `correlations`, `preferences`, `system_order`, `goals` and `fits/`.

    Without any ratings the folder stays empty.
    """
    summaries = {(s := read_summary(path))["dataset"]: s for path in dataset_folders}
    folders = dict(zip(summaries, map(Path, dataset_folders), strict=True))
    rated, tables = _stacked(folders, "rated"), {}
    fits: dict[str, AggregateFit] = {}
    if len(rated) and (rated["study"] == ratings.LI).any():
        tables["correlations"] = agreement.correlations(rated, seed)
        accuracy, order = [], []
        for scorers, li in rated[rated["study"] == ratings.LI].groupby("scorers", sort=False):
            label, held_out = {"scorers": scorers}, agreement.out_of_fold_fits(li, seed)
            accuracy += [label | row for row in agreement.preference_accuracy(li, held_out, seed)]
            order += [label | row for row in agreement.system_order(li, held_out, seed)]
            fits |= _fits(li, str(scorers), summaries)
        tables["preferences"], tables["system_order"] = pd.DataFrame(accuracy), pd.DataFrame(order)
        if "yelp" in summaries:
            compared = {"comparisons": _stacked(folders, "comparisons")}
            goals = goal_table(tables | compared, summaries["yelp"]["scorers"]["set"])
            tables["goals"] = goals.assign(dataset="yelp")
    editions = {dataset: summary["edition"] for dataset, summary in summaries.items()}
    with atomic_path(folder) as partial:
        partial.mkdir()
        for name, table in tables.items():
            table = table.assign(edition=table["dataset"].map(editions))
            write_frame(partial / f"{name}.parquet", table)
            write_csv(partial / f"{name}.csv", table, "%.6g")
        for name, fit in fits.items():
            fit.save(partial / "fits" / f"{name}.json")
