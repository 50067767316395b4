"""A system's audit in totals, with intervals, controls and paired tests."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.stats import MISSING, Difference, Estimate, paired_ratio_test, ratio_interval

MAX_DISTANCE = 6
# The statistics that get a chance level, and on which systems are compared.
COMPARED = ("modified", "pivot_share", "masked_distance", "distance_0")
# Controls use a seeded sample of this many pairs, which fixes a share to within half a point.
MAX_CONTROL_PAIRS = 50_000

Ratio = tuple[np.ndarray, np.ndarray]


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


def compare_edits(
    a: pd.DataFrame, b: pd.DataFrame, seed: int = 0, metrics: Iterable[str] = COMPARED
) -> dict[str, Difference]:
    """`a` minus `b` on each statistic, where row `i` of both has the same source."""
    first, second = ratios(a), ratios(b)
    return {name: paired_ratio_test(first[name], second[name], seed) for name in metrics}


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


def audit_pairs(auditor: Auditor, pairs: Pairs) -> SystemAudit:
    """Measure one system's pairs, and random target-class sentences beside them."""
    seed, edits = auditor.seed, auditor.measure(pairs)
    if not len(auditor.corpus.train):  # a saved lexicon alone has no sentences to draw from
        estimates = {name: ratio_interval(*r, seed) for name, r in ratios(edits).items()}
        return SystemAudit(pairs, edits, estimates | {f"{n}_chance": MISSING for n in COMPARED}, {})
    rows = control_rows(len(pairs), seed)
    chance = auditor.measure(auditor.by_chance(pairs.take(rows)))
    by_chance = {f"{name}_chance": r for name, r in ratios(chance).items() if name in COMPARED}
    estimates = {name: ratio_interval(*r, seed) for name, r in (ratios(edits) | by_chance).items()}
    return SystemAudit(pairs, edits, estimates, compare_edits(edits.iloc[rows], chance, seed))
