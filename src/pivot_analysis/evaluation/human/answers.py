"""Reading raters' answers back, and how far the raters agree."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.names import label_key
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.table import LoadedTable, read_table
from pivot_analysis.messages import listing, plural, quoted
from pivot_analysis.stats import (
    MISSING,
    bootstrap_sums,
    group_sums,
    percentile_interval,
    share_interval,
)
from pivot_analysis.storage import StrPath

CHOICES = ("a", "b", "tie")
_SPELLINGS = {
    **dict.fromkeys(("a", "1", "left", "first"), "a"),
    **dict.fromkeys(("b", "2", "right", "second"), "b"),
    **dict.fromkeys(("tie", "t", "0", "=", "'=", "same", "equal", "both", "neither"), "tie"),
}


def read_answers(
    files: Sequence[StrPath], key: pd.DataFrame
) -> tuple[pd.DataFrame, list[Reading], list[str]]:
    """`rater`, `id` and `choice` from filled sheets, how those were read, and any warnings.

    Without a `rater` column, each file is one rater.
    """
    tables = [read_table(file, wanted=("id", "choice")) for file in files]
    stems, warnings = [Path(file).stem for file in files], [w for t in tables for w in t.warnings]
    names = stems if len(set(stems)) == len(stems) else [os.fspath(f) for f in files]
    parts = [_answers(*each, key, warnings) for each in zip(tables, names, strict=True)]
    answers = pd.concat(parts, ignore_index=True)
    if repeats := int(answers.duplicated(["rater", "id"]).sum()):
        warnings.append(f"{plural(repeats, 'answer')} repeat a rater and a pair; the last counts.")
    readings = [table.reading for table in tables]
    return answers.drop_duplicates(["rater", "id"], keep="last"), readings, warnings


def _answers(
    loaded: LoadedTable, name: str, key: pd.DataFrame, warnings: list[str]
) -> pd.DataFrame:
    frame, place = loaded.frame.rename(columns=label_key), loaded.reading.file
    if list(frame).count("id") != 1 or list(frame).count("choice") != 1:
        raise InputError(
            f"{place}: answers need one column id and one column choice, and it has "
            f"{listing(loaded.frame)}. Fill in a copy of sheet.csv."
        )
    ids, written = frame["id"].map(label_key), frame["choice"].map(label_key)
    choices, filled = written.map(_SPELLINGS), written != ""
    problems = (
        ("id", ~ids.isin(key["id"]), "is not in the key. Give the key of this sheet."),
        ("choice", choices.isna(), "is not a, b or tie. Correct it or leave it empty."),
    )
    for column, wrong, advice in problems:
        if len(rows := frame[wrong & filled]):
            raise InputError(
                f"{place}, {frame.index.name} {rows.index[0]}: the {column} "
                f"{quoted(rows[column].iloc[0])} {advice}"
            )
    if not filled.any():
        raise InputError(f"{place}: has no answers. Write a, b or tie in the column choice.")
    if not filled.all():
        warnings.append(f"{place}: {plural(int((~filled).sum()), 'row')} without an answer.")
    raters = frame["rater"].map(label_key).replace("", name) if "rater" in frame else name
    return pd.DataFrame({"rater": raters, "id": ids, "choice": choices})[filled]


def rater_agreement(answers: pd.DataFrame, key: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
    """On the pairs with two answers or more: the share that agree, and Krippendorff's alpha.

    Intervals resample sources, since a sheet may show one source many times.
    """
    counts = pd.crosstab(answers["id"], answers["choice"]).reindex(columns=CHOICES, fill_value=0)
    shared = counts[counts.sum(axis=1) >= 2]
    source_of = dict(zip(key["id"], normalize(key["source"]), strict=True))
    votes, sources = shared.to_numpy(float), shared.index.map(source_of).to_numpy()
    n = votes.sum(axis=1)
    matches = (votes * (votes - 1)).sum(axis=1)
    agreement = alpha = MISSING
    if len(votes):
        agreeing, compared, *columns = group_sums(
            sources, matches, n * (n - 1), matches / (n - 1), *votes.T
        )
        agreement = share_interval(agreeing, compared, seed)
        alpha = percentile_interval(
            float(_alpha(np.sum(columns, axis=1))), _alpha(bootstrap_sums(*columns, seed=seed))
        )
    return {
        "raters": answers["rater"].nunique(),
        "answers": len(answers),
        "choices": counts.sum().to_dict(),
        "shared_pairs": len(votes),
        "agreement": agreement._asdict(),
        "alpha": alpha._asdict(),
    }


def _alpha(sums: np.ndarray) -> np.ndarray:
    """Nominal alpha from the matching coincidences and the count of each choice."""
    matching, by_choice = sums[..., 0], sums[..., 1:]
    n = by_choice.sum(axis=-1)
    expected = n * n - (by_choice**2).sum(axis=-1)
    return 1 - (n - 1) * (n - matching) / np.where(expected > 0, expected, np.nan)


def system_wins(answers: pd.DataFrame, key: pd.DataFrame) -> dict[str, float]:
    """The share of its comparisons that each system won. A tie counts half."""
    both = answers.merge(key, on="id")
    for_a = both["choice"].map({"a": 1.0, "b": 0.0, "tie": 0.5})
    wins = pd.concat([for_a.set_axis(both["system_a"]), (1 - for_a).set_axis(both["system_b"])])
    return wins.groupby(level=0).mean().sort_values(ascending=False, kind="stable").to_dict()
