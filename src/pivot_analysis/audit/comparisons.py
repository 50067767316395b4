"""Paired tests between systems, on the sources that they share."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.structure.sample import Measured
from pivot_analysis.audit.summary import SystemAudit, by_source, compare_ratios
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import listing, plural
from pivot_analysis.stats import Ratio, holm

COLUMNS = ["a", "b", "metric", "pairs", "difference", "low", "high", "p"]


def _task_keys(pairs: Pairs, with_target: bool) -> pd.MultiIndex:
    """What makes two systems' pairs the same task: the source, the target, and which repeat."""
    keys = pd.DataFrame({"source": pairs.source_keys, "target": pairs.target * with_target})
    return pd.MultiIndex.from_frame(keys.assign(repeat=keys.groupby(list(keys)).cumcount()))


def _ratios_at(audit: SystemAudit | Measured, rows: np.ndarray) -> dict[str, Ratio]:
    """Every statistic of the outputs, for the pairs at `rows` and by source."""
    tested = {
        name: (top[rows], bottom[rows])
        for name, (top, bottom) in audit.ratios.items()
        if name != "sentence_length"
    }
    return by_source(tested, audit.pairs.source_keys[rows])


def compare_systems(
    systems: Sequence[System], audits: Mapping[str, SystemAudit | Measured], seed: int
) -> tuple[pd.DataFrame, list[str]]:
    """Each system minus each later one, and a warning if they rewrote different sources."""
    rows, partial = [], False
    has_targets = {system.name: system.pairs["target"].notna().all() for system in systems}
    keys = cache(lambda name, with_target: _task_keys(audits[name].pairs, with_target))
    for first, second in combinations(systems, 2):
        a, b = audits[first.name], audits[second.name]
        with_target = has_targets[first.name] and has_targets[second.name]
        partners = keys(second.name, with_target).get_indexer(keys(first.name, with_target))
        shared = np.flatnonzero(partners >= 0)
        partial |= len(shared) < max(len(a.pairs), len(b.pairs))
        if len(shared):
            tests = compare_ratios(_ratios_at(a, shared), _ratios_at(b, partners[shared]), seed)
            rows += [(first.name, second.name, m, len(shared), *test) for m, test in tests.items()]
    table = pd.DataFrame(rows, columns=COLUMNS).assign(p_holm=np.nan)
    for _, family in table.dropna(subset="p").groupby("metric"):
        table.loc[family.index, "p_holm"] = holm(family["p"].to_numpy())
    return table, [_different_sources(audits)] if partial else []


def _different_sources(audits: Mapping[str, SystemAudit | Measured]) -> str:
    """One warning, which groups the systems by what they rewrote."""
    groups: dict[tuple[int, int], list[str]] = {}
    for name, audit in audits.items():
        tasks = audit.pairs.source_keys * (2 * audit.pairs.target.astype(np.uint64) + 3)
        groups.setdefault((len(tasks), int(tasks.sum())), []).append(name)
    described = (f"{listing(names)} ({plural(n, 'pair')})" for (n, _), names in groups.items())
    return (
        f"The systems differ in their sources or targets: {'; '.join(described)}. Their values "
        "are not on the same sentences. Each comparison uses the pairs that both systems have."
    )
