"""From sentence scores to a ranking of systems, with intervals and paired tests.

Outputs of one source are alike, so intervals and tests resample whole sources.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.measures import SHARES, Measures
from pivot_analysis.evaluation.result import COPY, RANDOM
from pivot_analysis.messages import listing
from pivot_analysis.stats import (
    bootstrap_sums,
    group_sums,
    holm,
    paired_tests,
    percentile_interval,
    widen_share,
)

_FIRST_MEASURES = ("score", "acc", "sim", "pp")


def standings(
    scored: pd.DataFrame, own: Sequence[str], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The ranked systems, their intervals and their comparisons. `own` are the user's columns."""
    measures = Measures(scored, own)
    intervals = system_intervals(scored, measures, seed)
    ranked = rank_systems(scored, intervals)
    return ranked, intervals, compare_systems(scored, measures, list(ranked.index), seed)


def system_intervals(scored: pd.DataFrame, measures: Measures, seed: int) -> pd.DataFrame:
    """`system`, `metric`, `value`, `low` and `high`."""
    sources, found = _source_numbers(scored), []
    for system, rows in _rows_by_system(scored).items():
        sums = group_sums(sources[rows], *measures.terms[rows].T)
        values = measures.of(np.vstack([np.sum(sums, axis=1), bootstrap_sums(*sums, seed=seed)]))
        for name, column in zip(measures.names, values.T, strict=True):
            estimate = percentile_interval(column[0], column[1:])
            if name in SHARES:
                _, trials = sums[measures.columns(name)]
                estimate = widen_share(estimate, int(np.count_nonzero(trials)))
            found.append((system, name, *estimate))
    return pd.DataFrame(found, columns=["system", "metric", "value", "low", "high"])


def rank_systems(scored: pd.DataFrame, intervals: pd.DataFrame) -> pd.DataFrame:
    """A row for each system and control, best first, with a column for each measure."""
    values = intervals.pivot(index="system", columns="metric", values="value")
    groups = scored.groupby("system", sort=False)
    table = pd.DataFrame({"control": groups["control"].first(), "pairs": groups.size()})
    table = table.join(values[list(dict.fromkeys([*_FIRST_MEASURES, *intervals["metric"]]))])
    return table.sort_values("score", ascending=False, kind="stable")


def compare_systems(
    scored: pd.DataFrame, measures: Measures, order: Sequence[str], seed: int
) -> pd.DataFrame:
    """`a` minus `b` in every measure, on the tasks that both have. `a` comes first in `order`.

    A task is a source and a target. Where one system has more outputs for it, they are averaged.
    Two systems that share less than half of the smaller one's tasks are not compared. `p_holm`
    corrects each measure for the number of comparisons.
    """
    sources = _source_numbers(scored)
    tasks = scored.groupby([sources, "target"]).ngroup().to_numpy()
    source_of = np.zeros(tasks.max() + 1, int)
    source_of[tasks] = sources
    terms = np.column_stack([measures.terms, np.ones(len(scored))])
    own_tasks, sums = {}, {}
    for system, rows in _rows_by_system(scored).items():
        own_tasks[system] = np.unique(tasks[rows])
        sums[system] = np.column_stack(group_sums(tasks[rows], *terms[rows].T))
    found = []
    for a, b in combinations(order, 2):
        shared, in_a, in_b = np.intersect1d(own_tasks[a], own_tasks[b], return_indices=True)
        if 2 * len(shared) >= min(len(own_tasks[a]), len(own_tasks[b])):
            both = np.array([sums[a][in_a], sums[b][in_b]])
            found += [(a, b, *test) for test in _tests(both, source_of[shared], measures, seed)]
    columns = ["a", "b", "metric", "pairs", "difference", "low", "high", "p"]
    table = pd.DataFrame(found, columns=columns).dropna(subset="difference")
    tables = (table[table["metric"] == name] for name in measures.names)
    corrected = [each.assign(p_holm=holm(each["p"].to_numpy())) for each in tables]
    return pd.concat(corrected, ignore_index=True)


def _tests(
    both: np.ndarray, sources: np.ndarray, measures: Measures, seed: int
) -> Iterator[tuple[object, ...]]:
    """`both` is two systems by tasks by summed terms, with the number of outputs last."""
    pairs = both[..., -1].min(axis=0)
    terms = both[..., :-1] * (pairs[:, None] / both[..., -1:])
    counted = dict.fromkeys(measures.names, pairs.sum())
    for name in measures.own:  # A user's score counts only where both systems have a value.
        known = (terms[..., measures.columns(name).stop - 1] > 0).all(axis=0)
        terms[:, ~known, measures.columns(name)] = 0
        counted[name] = pairs[known].sum()
    a, b = (np.column_stack(group_sums(sources, *side.T)) for side in terms)
    for name, test in zip(measures.names, paired_tests(a, b, measures.of, seed), strict=True):
        yield name, int(counted[name]), *test


def _source_numbers(scored: pd.DataFrame) -> np.ndarray:
    return pd.factorize(pd.Series(normalize(scored["source"])), sort=True)[0]


def _rows_by_system(scored: pd.DataFrame) -> dict[str, np.ndarray]:
    codes, names = pd.factorize(scored["system"])
    return {name: np.flatnonzero(codes == code) for code, name in enumerate(names)}


def ranking_warnings(
    pairs: pd.DataFrame, ranked: pd.DataFrame, comparisons: pd.DataFrame
) -> Iterator[str]:
    """Where the ranking of the systems in `pairs` says less than it seems to."""
    yield from _missing_sources(pairs)
    real = list(ranked.index[~ranked["control"]])
    for control, metric, measure in (
        (COPY, "acc", "style accuracy"),
        (RANDOM, "sim", "similarity"),
    ):
        weak = [name for name in real if not _beats(comparisons, name, control, metric)]
        worse = [name for name in weak if _beats(comparisons, control, name, metric)]
        level = [name for name in weak if name not in worse]
        for names, verdict in ((worse, "Clearly worse"), (level, "Not clearly better")):
            if names and control in ranked.index:
                yield f"{verdict} than {control} in {measure}: {listing(names)}."
    if ranked["control"].iloc[0]:
        yield f"{ranked.index[0]} has the highest score, so no system is shown to be useful by it."
    elif len(real) > 1 and not _beats(comparisons, real[0], real[1], "score"):
        yield f"The lead of {real[0]} over {real[1]} is not confirmed by a paired test."


def _missing_sources(pairs: pd.DataFrame) -> Iterator[str]:
    """Name the systems that lack sources which most have, or else sources which any has."""
    has = pairs[["system"]].assign(source=_source_numbers(pairs)).drop_duplicates()
    share = has.groupby("source").transform("size") / has["system"].nunique()
    for expected, which in ((share >= 0.5, " that most systems have"), (share > 0, "")):
        total = has.loc[expected, "source"].nunique()
        lacking = total - expected.groupby(has["system"], sort=False).sum()
        if lacking.any():
            groups = lacking[lacking > 0].groupby(lacking).groups
            missing = "; ".join(f"{n:,} from {listing(names)}" for n, names in groups.items())
            yield (
                f"Of {total:,} sources{which}, some are missing: {missing}. Means over different "
                "sources cannot be ranked. Go by the paired comparisons, which use shared sources "
                "only."
            )
            return


def _beats(comparisons: pd.DataFrame, a: str, b: str, metric: str) -> bool:
    tests = comparisons[(comparisons["metric"] == metric) & (comparisons["p"] < 0.05)]
    ahead = (tests["a"] == a) & (tests["b"] == b) & (tests["difference"] > 0)
    behind = (tests["a"] == b) & (tests["b"] == a) & (tests["difference"] < 0)
    return bool((ahead | behind).any())
