"""A system's audit in totals, with intervals, controls and paired tests."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.stats import (
    MISSING,
    Difference,
    Estimate,
    Ratio,
    group_sums,
    paired_ratio_tests,
    ratio_interval,
    share_interval,
)

ALPHA = 0.05
MAX_DISTANCE = 6
# The statistics that get a chance level.
COMPARED = ("modified", "pivot_share", "masked_distance", "distance_0")
# The statistics that are not shares, and so get a ratio's interval.
_MEANS = (
    "tree_distance",
    "pos_distance",
    "sentence_length",
    "modified",
    "modified_share",
    "masked_distance",
    "masked_distance_share",
)
# Controls use a seeded sample of this many pairs, which fixes a share to within half a point.
MAX_CONTROL_PAIRS = 50_000


def ratios(edits: pd.DataFrame) -> dict[str, Ratio]:
    """Every statistic as each pair's part of a numerator and a denominator. Shares are 0 to 1."""
    length, modified, distance, copy = (
        edits[column].to_numpy() for column in ("source_length", "modified", "distance", "copy")
    )
    each = np.ones(len(edits))
    return {
        "sentence_length": (length, each),
        "copy_rate": (copy, each),
        "empty_rate": (edits["output_length"].to_numpy() == 0, each),
        "modified": (modified, each),
        "modified_share": (modified, length),
        "pivot_share": (edits["modified_pivots"].to_numpy(), modified),
        "masked_distance": (distance, each),
        "masked_distance_share": (distance, length),
        **{f"distance_{d}": (distance == d, each) for d in range(MAX_DISTANCE + 1)},
        f"distance_over_{MAX_DISTANCE}": (distance > MAX_DISTANCE, each),
        "distance_0_without_copies": ((distance == 0) & ~copy, ~copy),
        "copies_in_distance_0": (copy, distance == 0),
    }


def totals(edits: pd.DataFrame) -> dict[str, float]:
    """Every statistic without its interval. One with nothing to divide by is NaN."""
    return {
        name: float(top.sum() / bottom.sum()) if bottom.sum() else np.nan
        for name, (top, bottom) in ratios(edits).items()
    }


def by_source(per_pair: Mapping[str, Ratio], sources: np.ndarray) -> dict[str, Ratio]:
    """The ratios summed for each source. Outputs of one source are not independent items."""
    sums = iter(group_sums(sources, *(side for ratio in per_pair.values() for side in ratio)))
    return {name: (next(sums), next(sums)) for name in per_pair}


def estimate_ratios(per_source: Mapping[str, Ratio], seed: int) -> dict[str, Estimate]:
    """Each statistic with its interval."""
    return {
        name: (ratio_interval if name in _MEANS else share_interval)(*ratio, seed)
        for name, ratio in per_source.items()
    }


def compare_ratios(
    a: Mapping[str, Ratio], b: Mapping[str, Ratio], seed: int
) -> dict[str, Difference]:
    """`a` minus `b` on each statistic of `b`, where both have the same sources."""
    tests = paired_ratio_tests([a[name] for name in b], list(b.values()), seed)
    return dict(zip(b, tests, strict=True))


def estimate_rows(
    estimates: Mapping[str, Estimate], against_chance: Mapping[str, Difference]
) -> Iterator[dict[str, Any]]:
    """For each statistic: `metric`, `value`, `low`, `high` and `p_chance`."""
    for metric, estimate in estimates.items():
        p = against_chance[metric].p if metric in against_chance else np.nan
        yield {"metric": metric, **estimate._asdict(), "p_chance": p}


def control_rows(n_pairs: int, seed: int, limit: int = MAX_CONTROL_PAIRS) -> np.ndarray:
    """The pairs that controls are computed on: all of them, or a seeded sample."""
    if n_pairs <= limit:
        return np.arange(n_pairs)
    return np.sort(np.random.default_rng(seed).choice(n_pairs, limit, replace=False))


@dataclass
class SystemAudit:
    """One system's audit."""

    pairs: Pairs
    edits: pd.DataFrame
    """A row for each pair."""
    estimates: dict[str, Estimate]
    """Each statistic of `ratios`, and `<name>_chance` for those in `COMPARED`."""
    against_chance: dict[str, Difference]
    """For each of `COMPARED`, the system minus chance."""

    @cached_property
    def ratios(self) -> dict[str, Ratio]:
        """Every statistic of the pairs."""
        return ratios(self.edits)

    @property
    def distance_beats_chance(self) -> bool:
        """Whether the masked distance is significantly below that of random sentences."""
        test = self.against_chance.get("masked_distance")
        return test is not None and bool(test.value < 0 and test.p < ALPHA)


def audit_pairs(auditor: Auditor, pairs: Pairs) -> SystemAudit:
    """Measure one system's pairs, and random target-class sentences beside them."""
    seed, edits = auditor.seed, auditor.measure(pairs)
    estimates = estimate_ratios(by_source(ratios(edits), pairs.source_keys), seed)
    if not len(auditor.corpus.train):  # a saved lexicon alone has no sentences to draw from
        return SystemAudit(pairs, edits, estimates | {f"{n}_chance": MISSING for n in COMPARED}, {})
    rows = control_rows(len(pairs), seed)
    sample = pairs.take(rows)
    real, chance = (
        by_source({name: ratios(each)[name] for name in COMPARED}, pairs.source_keys[rows])
        for each in (edits.iloc[rows], auditor.measure(auditor.by_chance(sample)))
    )
    estimates |= {f"{name}_chance": e for name, e in estimate_ratios(chance, seed).items()}
    return SystemAudit(pairs, edits, estimates, compare_ratios(real, chance, seed))
