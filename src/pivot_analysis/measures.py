"""What a measure is, and the one engine that gives each its interval and its paired tests.

A system's value is a function of sums over its pairs. Outputs of one source are alike, so
intervals and tests resample whole sources.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from pivot_analysis import stats

_ENOUGH_SHARED = 100
_ODD = np.uint64(0x9E3779B97F4A7C15)


def ratio(sums: np.ndarray) -> np.ndarray:
    """The first sum over the second, or NaN if there is nothing to divide by."""
    return sums[:, 0] / np.where(np.abs(sums[:, 1]) > 1e-9, sums[:, 1], np.nan)


@dataclass(frozen=True)
class Measure:
    """All that is known of a measure. The terminal, pages, tables and manual are drawn from it."""

    key: str
    label: str
    definition: str
    spec: str = ".3f"
    """The format of its values. A percentage is a share, whose interval allows for few events."""
    range: str = "0 to 1"
    better: Literal["higher", "lower"] | None = None
    needs: str = ""
    """What a run must be given to have it, in words."""
    column: str = ""
    """A table of pairs has the measure if it has this column. The default is `key`."""
    per_pair: Callable[[pd.DataFrame], Sequence[Any]] | None = None
    """Each pair's terms. The default gives the mean of `column`. NaN leaves a pair out."""
    pool: Callable[[np.ndarray], np.ndarray] = ratio
    """A value for each row of summed terms."""
    in_table: bool = True
    """Whether a measure of the leaderboard is in the table for a paper unless columns are named."""
    percent_in_tables: bool = False
    gap_of: tuple[str, str] | None = None
    """The keys of two earlier shares of different sources, if it is the first minus the second."""

    def __getstate__(self) -> dict[str, Any]:
        """Results can be pickled, and show their measures without computing them again."""
        return vars(self) | {"per_pair": None, "pool": None}

    @property
    def is_share(self) -> bool:
        return self.spec.endswith("%")

    @property
    def description(self) -> str:
        """The definition with the range and the direction."""
        span = "0 to 100%" if self.is_share and not self.gap_of else self.range
        facts = [span and f"from {span}", self.better and f"{self.better} is better"]
        summary = ", and ".join(filter(None, facts))
        if not summary:
            return self.definition
        return f"{self.definition} {summary[0].upper()}{summary[1:]}."

    def terms(self, pairs: pd.DataFrame) -> list[np.ndarray]:
        """The terms of each pair, as columns."""
        found = self.per_pair(pairs) if self.per_pair else (pairs[self.column or self.key], 1)
        return [np.broadcast_to(np.asarray(term), len(pairs)) for term in found]


Measures = Mapping[str, Measure]


def by_key(*measures: Measure) -> dict[str, Measure]:
    """A group of measures, in the order in which they are shown."""
    return {measure.key: measure for measure in measures}


class _Tasks(NamedTuple):
    """A system's terms, summed for each task: a source and a target."""

    keys: np.ndarray
    sources: np.ndarray
    sums: dict[str, np.ndarray]
    outputs: dict[str, np.ndarray]
    """For each measure, how many of a task's outputs have a value."""


@dataclass
class SystemTerms:
    """One system's pairs, as the terms of those measures that they have."""

    measures: list[Measure]
    terms: dict[str, list[np.ndarray]]
    sources: np.ndarray
    """For each pair, a number that stands for its source."""
    targets: np.ndarray

    @classmethod
    def of(
        cls, pairs: pd.DataFrame, measures: Iterable[Measure], sources: Any, targets: Any
    ) -> Self:
        """From a table with a row for each pair."""
        present = [each for each in measures if (each.column or each.key) in pairs]
        terms = {each.key: each.terms(pairs) for each in present}
        return cls(present, terms, np.asarray(sources), np.asarray(targets))

    def take(self, rows: np.ndarray | slice) -> Self:
        """The terms of some of the pairs."""
        terms = {key: [term[rows] for term in each] for key, each in self.terms.items()}
        return type(self)(self.measures, terms, self.sources[rows], self.targets[rows])

    def values(self) -> dict[str, float]:
        """Each measure without its interval."""
        totals = {key: np.sum(self._known(key)[0], axis=1) for key in self.terms}
        return {m.key: float(m.pool(totals[m.key][None])[0]) for m in self.measures}

    def estimates(self, seed: int) -> dict[str, stats.Estimate]:
        """Each measure with its 95% interval."""
        codes = np.unique(self.sources, return_inverse=True)[1]
        found: dict[str, stats.Estimate] = {}
        for measure in self.measures:
            if measure.gap_of:
                found[measure.key] = stats.gap_interval(*(found[key] for key in measure.gap_of))
                continue
            sums = [np.bincount(codes, term) for term in self._known(measure.key)[0]]
            value = measure.pool(np.sum(sums, axis=1)[None])[0]
            resampled = measure.pool(stats.bootstrap_sums(*sums, seed=seed))
            n = int(np.count_nonzero(sums[-1]))
            estimate = stats.percentile_interval(value, resampled, n)
            if measure.is_share:
                estimate = stats.widen_share(estimate, n)
            elif measure.range == "0 up" and measure.pool is ratio:
                estimate = stats.widen_count(estimate, int(np.count_nonzero(sums[0])), n)
            found[measure.key] = estimate
        return found

    def minus(self, other: Self, seed: int) -> dict[str, tuple[int, stats.Difference]]:
        """For each measure of both: the number of shared pairs, and the paired test on them.

        Where one system has more outputs for a task than the other, they are averaged.
        """
        ours, theirs = self._tasks, other._tasks
        _, here, there = np.intersect1d(ours.keys, theirs.keys, True, return_indices=True)
        codes = np.unique(ours.sources[here], return_inverse=True)[1]
        measures = [each for each in self.measures if each.key in other.terms]
        if not measures:
            return {}
        sides: tuple[list[np.ndarray], ...] = ([], [])
        sizes = []
        for key in (measure.key for measure in measures):
            pairs = np.minimum(ours.outputs[key][here], theirs.outputs[key][there])
            sizes.append(int(pairs.sum()))
            for side, tasks, rows in zip(sides, (ours, theirs), (here, there), strict=True):
                weights = pairs / np.maximum(tasks.outputs[key][rows], 1)
                side += [np.bincount(codes, sums[rows] * weights) for sums in tasks.sums[key]]
        ends = np.cumsum([len(self.terms[measure.key]) for measure in measures])

        def pooled(sums: np.ndarray) -> np.ndarray:
            parts = zip(measures, np.hsplit(sums, ends[:-1]), strict=True)
            return np.column_stack([measure.pool(part) for measure, part in parts])

        tests = stats.paired_tests(np.array(sides[0]).T, np.array(sides[1]).T, pooled, seed)
        return {m.key: (n, test) for m, n, test in zip(measures, sizes, tests, strict=True)}

    def is_comparable(self, other: Self) -> bool:
        """Whether two systems share half of the smaller one's tasks, or a hundred."""
        ours, theirs = self._tasks.keys, other._tasks.keys
        shared = len(np.intersect1d(ours, theirs, assume_unique=True))
        return shared >= min(len(ours) / 2, len(theirs) / 2, _ENOUGH_SHARED)

    def _known(self, key: str) -> tuple[list[np.ndarray], np.ndarray]:
        """A measure's terms, with 0 for the pairs that have no value, and which pairs have one."""
        known = ~np.any([np.isnan(term) for term in self.terms[key]], axis=0)
        return [np.where(known, term, 0.0) for term in self.terms[key]], known

    @cached_property
    def _tasks(self) -> _Tasks:
        hashed = self.sources.astype(np.uint64) * _ODD + self.targets.astype(np.uint64)
        keys, first, codes = np.unique(hashed, return_index=True, return_inverse=True)
        tasks = _Tasks(keys, self.sources[first], {}, {})
        for key in self.terms:
            terms, known = self._known(key)
            tasks.sums[key] = np.array([np.bincount(codes, term) for term in terms])
            tasks.outputs[key] = np.bincount(codes, known).astype(np.int32)
        return tasks


def compare_systems(systems: Mapping[str, SystemTerms], seed: int) -> pd.DataFrame:
    """Each system `a` minus each later one `b`, in every measure, on the tasks that both have.

    `p_holm` corrects each measure for the number of comparisons.
    """
    rows = [
        (a, b, key, pairs, *test)
        for a, b in combinations(systems, 2)
        if systems[a].is_comparable(systems[b])
        for key, (pairs, test) in systems[a].minus(systems[b], seed).items()
    ]
    columns = ["a", "b", "metric", "pairs", "difference", "low", "high", "p"]
    table = pd.DataFrame(rows, columns=columns).dropna(subset="difference", ignore_index=True)
    table["p_holm"] = table.groupby("metric")["p"].transform(stats.holm).astype(float)
    return table
