"""Paired tests between systems, on the sources that they share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.summary import COMPARED, SystemAudit, compare_edits
from pivot_analysis.corpus.encoder import join_words
from pivot_analysis.inputs.systems import System
from pivot_analysis.messages import plural
from pivot_analysis.stats import holm

TESTED = ("copy_rate", *COMPARED)
COLUMNS = ["a", "b", "metric", "pairs", "difference", "low", "high", "p"]


def _keys(pairs: Pairs, with_target: bool) -> pd.MultiIndex:
    """What makes two systems' pairs the same task: the source, the target, and which repeat."""
    # Hashed as text: systems number their unknown words differently.
    text = join_words(pairs.words, pairs.source).to_pandas()
    keys = pd.DataFrame({"source": pd.util.hash_pandas_object(text, index=False)})
    keys["target"] = pairs.target * with_target
    return pd.MultiIndex.from_frame(keys.assign(repeat=keys.groupby(list(keys)).cumcount()))


def compare_systems(
    systems: Sequence[System], audits: Mapping[str, SystemAudit], seed: int
) -> tuple[pd.DataFrame, list[str]]:
    """Each system minus each later one, and warnings where they rewrote different sources."""
    rows, warnings = [], []
    for first, second in combinations(systems, 2):
        a, b = audits[first.name], audits[second.name]
        with_target = all(each.pairs["target"].notna().all() for each in (first, second))
        partners = _keys(b.pairs, with_target).get_indexer(_keys(a.pairs, with_target))
        shared = np.flatnonzero(partners >= 0)
        if len(shared) < max(len(a.pairs), len(b.pairs)):
            outcome = "Their comparison uses those" if len(shared) else "They are not compared"
            warnings.append(
                f"{first.name} ({len(a.pairs):,} pairs) and {second.name} ({len(b.pairs):,}) share "
                f"{plural(len(shared), 'source')} with the same target. {outcome}."
            )
        if len(shared):
            edits = a.edits.iloc[shared], b.edits.iloc[partners[shared]]
            for metric, test in compare_edits(*edits, seed, TESTED).items():
                rows.append((first.name, second.name, metric, len(shared), *test))
    table = pd.DataFrame(rows, columns=COLUMNS).assign(p_holm=np.nan)
    for _, family in table.dropna(subset="p").groupby("metric"):
        table.loc[family.index, "p_holm"] = holm(family["p"].to_numpy())
    return table, warnings
