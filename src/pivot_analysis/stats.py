"""Intervals and tests. Intervals are 95% and every resampling is seeded."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
Z = 1.959963984540054
_BATCH_CELLS = 4_000_000
_NORMAL_ITEMS, _NORMAL_DISTINCT = 20_000, 500


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """A difference between two systems on the same items, with a two-sided p-value."""

    value: float
    low: float
    high: float
    p: float


MISSING = Estimate(np.nan, np.nan, np.nan)


def percentile_interval(value: float, resampled: np.ndarray) -> Estimate:
    """`value` with the central 95% of its resampled values, ignoring undefined ones."""
    resampled = resampled[np.isfinite(resampled)]
    if not len(resampled):
        return Estimate(float(value), np.nan, np.nan)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Estimate(float(value), float(low), float(high))


def _distinct_rows(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of `columns` and their counts. Resampling then costs nothing per item."""
    halves = [(2 * np.asarray(column, np.float64)) for column in columns[:4]]
    if len(columns) <= 4 and all(h.min() >= 0 and (h == h.round()).all() for h in halves):
        # Counts of words, which are whole or half, need no sorting.
        shape = [int(h.max()) + 1 for h in halves]
        if math.prod(shape) <= _BATCH_CELLS:
            tally = np.bincount(np.ravel_multi_index([h.astype(np.int64) for h in halves], shape))
            return np.column_stack(np.unravel_index(tally.nonzero()[0], shape)) / 2, tally[
                tally > 0
            ]
    table = np.column_stack(columns).astype(np.float64)
    key = np.zeros(len(table), np.int64)
    for column in table.T:
        values, codes = np.unique(column, return_inverse=True)
        _, first, key, counts = np.unique(key * len(values) + codes, True, True, True)
    return table[first], counts


def _batches(n_distinct: int) -> Iterator[int]:
    size = max(1, _BATCH_CELLS // n_distinct)
    return (min(size, RESAMPLES - start) for start in range(0, RESAMPLES, size))


def _is_normal(counts: np.ndarray) -> bool:
    """Sums of this many varied items are normal, and far cheaper to draw as such."""
    return counts.sum() >= _NORMAL_ITEMS and len(counts) >= _NORMAL_DISTINCT


def _normal_sums(
    mean: np.ndarray, spread: np.ndarray, counts: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    covariance = spread.T @ (spread * counts[:, None])
    return rng.multivariate_normal(mean, covariance, RESAMPLES, check_valid="ignore", method="eigh")


def _resampled_sums(rows: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    n = int(counts.sum())
    if _is_normal(counts):
        return _normal_sums(counts @ rows, rows - counts @ rows / n, counts, rng)
    return np.concatenate([rng.multinomial(n, counts / n, k) @ rows for k in _batches(len(rows))])


def _random_half_sums(rows: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if _is_normal(counts):
        return _normal_sums(counts @ rows / 2, rows / 2, counts, rng)
    halves = (rng.binomial(counts, 0.5, (k, len(rows))) for k in _batches(len(rows)))
    return np.concatenate([half @ rows for half in halves])


def bootstrap_sums(*columns: np.ndarray, seed: int = 0) -> np.ndarray:
    """The sum of each column in each resample of the rows, as resamples by columns."""
    return _resampled_sums(*_distinct_rows(*columns), np.random.default_rng(seed))


def _divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(denominator != 0, np.divide(numerator, denominator), np.nan)


def ratio_interval(numerator: np.ndarray, denominator: np.ndarray, seed: int = 0) -> Estimate:
    """`sum(numerator) / sum(denominator)` over items, with a bootstrap interval."""
    if not np.sum(denominator):
        return MISSING
    sums = bootstrap_sums(numerator, denominator, seed=seed)
    return percentile_interval(np.sum(numerator) / np.sum(denominator), _divide(*sums.T))


def mean_interval(values: np.ndarray, seed: int = 0) -> Estimate:
    """The mean of `values`, with a bootstrap interval."""
    return ratio_interval(np.asarray(values), np.ones(len(values)), seed)


def _p_value(observed: float, permuted: np.ndarray) -> float:
    as_large = ~(np.abs(permuted) < abs(observed) - 1e-12)
    return float((1 + as_large.sum()) / (1 + len(permuted)))


def paired_ratio_test(
    a: tuple[np.ndarray, np.ndarray], b: tuple[np.ndarray, np.ndarray], seed: int = 0
) -> Difference:
    """Ratio `a` minus ratio `b`, each given as numerators and denominators of the same items.

    The interval is a paired bootstrap. The p-value comes from swapping the two systems on random
    items, so identical systems give 1.
    """
    if not np.sum(a[1]) or not np.sum(b[1]):
        return Difference(np.nan, np.nan, np.nan, np.nan)

    def gap(sums: np.ndarray) -> np.ndarray:
        return _divide(sums[..., 0], sums[..., 1]) - _divide(sums[..., 2], sums[..., 3])

    rows, counts = _distinct_rows(*a, *b)
    totals, change = counts @ rows, rows[:, [2, 3, 0, 1]] - rows
    rng = np.random.default_rng(seed)
    estimate = percentile_interval(float(gap(totals)), gap(_resampled_sums(rows, counts, rng)))
    permuted = gap(totals + _random_half_sums(change, counts, rng))
    return Difference(*estimate, _p_value(estimate.value, permuted))


def paired_mean_test(a: np.ndarray, b: np.ndarray, seed: int = 0) -> Difference:
    """The mean of `a` minus the mean of `b` on the same items. See `paired_ratio_test`."""
    ones = np.ones(len(a))
    gaps = np.asarray(a, np.float64) - np.asarray(b, np.float64)
    return paired_ratio_test((gaps, ones), (0 * ones, ones), seed)


def paired_mean_tests(gaps: np.ndarray, seed: int = 0) -> list[Difference]:
    """Many paired comparisons at once. `gaps` is items by comparisons, NaN where one is missing.

    The interval is a paired bootstrap. The p-value is that of a paired t test, since a correction
    for hundreds of comparisons needs smaller values than resampling can give.
    """
    from scipy.special import stdtr

    present, filled = np.isfinite(gaps), np.nan_to_num(gaps)
    n, rng = present.sum(axis=0), np.random.default_rng(seed)
    shares = np.full(len(gaps), 1 / len(gaps))
    draws = (rng.multinomial(len(gaps), shares, k).astype(float) for k in _batches(len(gaps)))
    resampled = np.concatenate([_divide(weights @ filled, weights @ present) for weights in draws])
    mean = filled.sum(axis=0) / n
    variance = (((filled - mean) * present) ** 2).sum(axis=0) / np.maximum(n - 1, 1)
    t = np.abs(mean) / np.maximum(np.sqrt(variance / n), 1e-12)
    # The sign test bounds p from below: at best, all n differences have one sign.
    p = np.maximum(2 * stdtr(np.maximum(n - 1, 1), -t), 0.5 ** (n - 1.0))
    return [
        Difference(*percentile_interval(mean[i], resampled[:, i]), float(p[i]))
        for i in range(gaps.shape[1])
    ]


def balanced_mean(values: np.ndarray, labels: np.ndarray) -> float:
    """The mean over the classes present of each class's mean. Of hits, it is balanced accuracy."""
    sizes = np.bincount(labels)
    if not sizes.sum():
        return np.nan
    return float((np.bincount(labels, values)[sizes > 0] / sizes[sizes > 0]).mean())


def balanced_accuracy(labels: np.ndarray, predictions: np.ndarray, seed: int = 0) -> Estimate:
    """Balanced accuracy, with an interval from resampling each class."""
    if not len(labels):
        return MISSING
    sizes = np.bincount(labels)
    recall = np.bincount(labels, labels == predictions)[sizes > 0] / sizes[sizes > 0]
    sizes = sizes[sizes > 0]
    draws = np.random.default_rng(seed).binomial(sizes, recall, (RESAMPLES, len(sizes))) / sizes
    return percentile_interval(recall.mean(), draws.mean(axis=1))


def paired_accuracy_test(
    labels: np.ndarray, a: np.ndarray, b: np.ndarray, seed: int = 0
) -> Difference:
    """The balanced accuracy of predictions `a` minus that of `b`, on the same sentences."""
    if not len(labels):
        return Difference(np.nan, np.nan, np.nan, np.nan)
    rng = np.random.default_rng(seed)
    gaps = (a == labels).astype(np.int8) - (b == labels)
    resampled, permuted = [], []
    for label in np.unique(labels):
        counts = np.bincount(gaps[labels == label] + 1, minlength=3)
        n, disagreements = counts.sum(), counts[0] + counts[2]
        resampled.append(rng.multinomial(n, counts / n, RESAMPLES) @ [-1, 0, 1] / n)
        permuted.append((2 * rng.binomial(disagreements, 0.5, RESAMPLES) - disagreements) / n)
    estimate = percentile_interval(balanced_mean(gaps, labels), np.mean(resampled, axis=0))
    return Difference(*estimate, _p_value(estimate.value, np.mean(permuted, axis=0)))


def wilson_interval(hits: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for each share `hits / trials`."""
    trials = np.maximum(trials, 1e-12)
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    half = Z * np.sqrt(np.maximum(hits * (trials - hits), 0) / trials + Z**2 / 4) / (trials + Z**2)
    return np.clip(centre - half, 0, 1), np.clip(centre + half, 0, 1)


def pearson(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The correlation along the last axis, which is NaN where either side is constant."""
    x, y = x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True)
    spread = np.sqrt((x * x).sum(-1) * (y * y).sum(-1))
    return (x * y).sum(-1) / np.where(spread > 1e-9, spread, np.nan)


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values corrected for testing them all, by Holm's method."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(steps), 1)
    return corrected
