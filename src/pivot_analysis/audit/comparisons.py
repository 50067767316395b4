"""Paired tests between systems, on the sources that they share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.summary import (
    SystemAudit,
    by_source,
    compare_ratios,
)
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import plural
from pivot_analysis.stats import Ratio, holm

COLUMNS = ["a", "b", "metric", "pairs", "difference", "low", "high", "p"]


def _keys(pairs: Pairs, with_target: bool) -> pd.MultiIndex:
    """What makes two systems' pairs the same task: the source, the target, and which repeat."""
    keys = pd.DataFrame({"source": pairs.source_keys, "target": pairs.target * with_target})
    return pd.MultiIndex.from_frame(keys.assign(repeat=keys.groupby(list(keys)).cumcount()))


def _at(audit: SystemAudit, rows: np.ndarray) -> dict[str, Ratio]:
    """Every statistic of the outputs, for the pairs at `rows` and by source."""
    tested = {
        name: (top[rows], bottom[rows])
        for name, (top, bottom) in audit.ratios.items()
        if name != "sentence_length"
    }
    return by_source(tested, audit.pairs.source_keys[rows])


def compare_systems(
    systems: Sequence[System], audits: Mapping[str, SystemAudit], seed: int
) -> tuple[pd.DataFrame, list[str]]:
    """Each system minus each later one, and warnings where they rewrote different sources."""
    rows, warnings = [], []
    has_targets = {system.name: system.pairs["target"].notna().all() for system in systems}
    keys = cache(lambda name, with_target: _keys(audits[name].pairs, with_target))
    for first, second in combinations(systems, 2):
        a, b = audits[first.name], audits[second.name]
        with_target = has_targets[first.name] and has_targets[second.name]
        partners = keys(second.name, with_target).get_indexer(keys(first.name, with_target))
        shared = np.flatnonzero(partners >= 0)
        if len(shared) < max(len(a.pairs), len(b.pairs)):
            outcome = "Their comparison uses those" if len(shared) else "They are not compared"
            warnings.append(
                f"{first.name} ({len(a.pairs):,} pairs) and {second.name} ({len(b.pairs):,}) share "
                f"{plural(len(shared), 'source')} with the same target. {outcome}."
            )
        if len(shared):
            for metric, test in compare_ratios(
                _at(a, shared), _at(b, partners[shared]), seed
            ).items():
                rows.append((first.name, second.name, metric, len(shared), *test))
    table = pd.DataFrame(rows, columns=COLUMNS).assign(p_holm=np.nan)
    for _, family in table.dropna(subset="p").groupby("metric"):
        table.loc[family.index, "p_holm"] = holm(family["p"].to_numpy())
    return table, warnings
