"""Intervals and tests. Intervals are 95% and every resampling is seeded."""

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
Z = 1.959963984540054
_BATCH_CELLS = 4_000_000
_NORMAL_ITEMS, _NORMAL_DISTINCT = 20_000, 500
_RESAMPLED_ITEMS = 2000
_FEW_EVENTS = 10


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


def percentile_interval(value: float, resampled: np.ndarray, n: int = 0) -> Estimate:
    """`value` with the central 95% of its resampled values, ignoring undefined ones.

    Resamples of few items vary too little. Given their number `n`, the percentiles are moved
    outwards to those of Student's t (Hesterberg's expanded interval).
    """
    from scipy.special import ndtr, stdtrit

    tail = ndtr(stdtrit(n - 1, 0.025) * math.sqrt(n / (n - 1))) if n > 1 else 0.025
    resampled = resampled[np.isfinite(resampled)]
    if not len(resampled):
        return Estimate(float(value), np.nan, np.nan)
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return Estimate(float(value), float(low), float(high))


def _tally(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray] | None:
    """If `columns` are small counts, whole or half: their distinct rows, and how often each occurs.

    Resampling then costs nothing for each item.
    """
    halves = [2 * np.asarray(column, np.float64) for column in columns[:5]]
    if len(halves) > 4 or not all(h.min() >= 0 and (h == h.round()).all() for h in halves):
        return None
    shape = [int(h.max()) + 1 for h in halves]
    if math.prod(shape) > _BATCH_CELLS:
        return None
    tally = np.bincount(np.ravel_multi_index([h.astype(np.int64) for h in halves], shape))
    present = np.flatnonzero(tally)
    return np.column_stack(np.unravel_index(present, shape)) / 2, tally[present]


def _normal_sums(mean: np.ndarray, covariance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sums of very many items are normal, and far cheaper to draw as such."""
    return rng.multivariate_normal(mean, covariance, RESAMPLES, check_valid="ignore", method="eigh")


def group_sums(groups: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    """Each column summed within groups, such as sources, which are then the items to resample.

    The groups come in sorted order, so the order of the rows changes nothing.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    return [np.bincount(codes, column) for column in columns]


def bootstrap_sums(*columns: np.ndarray, seed: int = 0) -> np.ndarray:
    """The sum of each column in each resample of the rows, as resamples by columns."""
    n, rng = len(columns[0]), np.random.default_rng(seed)
    tallied = _tally(columns)
    if tallied and (n < _NORMAL_ITEMS or len(tallied[0]) < _NORMAL_DISTINCT):
        rows, counts = tallied
        step = max(1, _BATCH_CELLS // len(rows))
        sizes = (min(step, RESAMPLES - start) for start in range(0, RESAMPLES, step))
        return np.concatenate([rng.multinomial(n, counts / n, size) @ rows for size in sizes])
    items = np.column_stack(columns).astype(np.float64)
    if n <= _RESAMPLED_ITEMS:  # In sorted order, so that the order of the rows changes nothing.
        return _resampling_weights(n, seed)[0] @ items[np.lexsort(items.T.round(9))]
    centred = items - items.mean(axis=0)
    return _normal_sums(items.sum(axis=0), centred.T @ centred, rng)


def widen_share(share: Estimate, n: int) -> Estimate:
    """A share of `n` items. Near 0 and 1, where resampling fails, Wilson's interval widens it."""
    if not min(share.value, 1 - share.value) * n < _FEW_EVENTS:
        return share
    low, high = wilson_interval(np.asarray(share.value * n), np.asarray(n))
    return Estimate(share.value, min(share.low, float(low)), max(share.high, float(high)))


def widen_count(mean: Estimate, events: int, n: int) -> Estimate:
    """A mean count of `n` items. If few are `events`, above 0, Wilson's interval widens it."""
    if events >= _FEW_EVENTS or not n:
        return mean
    high = float(wilson_interval(np.asarray(events), np.asarray(n))[1])
    return mean._replace(high=max(mean.high, high * (mean.value * n / events if events else 1)))


def gap_interval(a: Estimate, b: Estimate) -> Estimate:
    """`a` minus `b`, which are independent, from their own intervals (Newcombe's method)."""
    gap = a.value - b.value
    below = math.hypot(a.value - a.low, b.high - b.value)
    return Estimate(gap, gap - below, gap + math.hypot(a.high - a.value, b.value - b.low))


def share_interval(hits: np.ndarray, trials: np.ndarray, seed: int = 0) -> Estimate:
    """`sum(hits) / sum(trials)` over items, with a bootstrap interval. See `widen_share`."""
    if not np.sum(trials):
        return MISSING
    drawn_hits, drawn_trials = bootstrap_sums(hits, trials, seed=seed).T
    resampled = drawn_hits / np.where(drawn_trials, drawn_trials, np.nan)
    share = percentile_interval(np.sum(hits) / np.sum(trials), resampled)
    return widen_share(share, int(np.count_nonzero(trials)))


def _p_value(observed: float, permuted: np.ndarray, differing: int) -> float:
    """The share of permutations that give as large a difference, of which `differing` items differ.

    A correction for many comparisons needs smaller values than resampling can count. Those come
    from the permutations' normal limit, and stop where all differing items have one sign.
    """
    as_large = np.count_nonzero(~(np.abs(permuted) < abs(observed) - 1e-12))
    counted = float((1 + as_large) / (1 + len(permuted)))
    if as_large >= _FEW_EVENTS:
        return counted
    z = abs(observed) / max(math.sqrt(np.nanmean(permuted**2)), 1e-12)
    return min(counted, max(math.erfc(z / math.sqrt(2)), 0.5 ** min(differing - 1, 1000)))


@lru_cache(maxsize=4)
def _resampling_weights(n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """For each resample of `n` items: how often each is drawn, and whether it is swapped."""
    rng = np.random.default_rng(seed)
    drawn = [np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(RESAMPLES)]
    return np.array(drawn, np.float64), rng.integers(2, size=(RESAMPLES, n)).astype(np.float64)


def paired_tests(
    a: np.ndarray, b: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], seed: int = 0
) -> list[Difference]:
    """Each measure of system `a` minus that of `b`, which are items by columns.

    `statistic` turns rows of column sums into rows of measures. The interval is a paired bootstrap.
    The p-value comes from swapping the two systems on random items, so identical systems give 1.
    """
    if a.sum(axis=0).round(6).tolist() < b.sum(axis=0).round(6).tolist():
        # One order of the systems and of the items, so that theirs changes nothing.
        mirrored = paired_tests(b, a, statistic, seed)
        return [Difference(0 - value, 0 - high, 0 - low, p) for value, low, high, p in mirrored]
    n, rng = len(a), np.random.default_rng(seed)
    order = np.argsort(np.hstack([a, b]) @ np.random.default_rng(0).random(2 * a.shape[1]))
    a, b = a[order], b[order]
    items, change = np.hstack([a, b], dtype=np.float64), np.subtract(b, a, dtype=np.float64)
    totals = items.sum(axis=0)
    if n > _RESAMPLED_ITEMS:
        resampled = _normal_sums(totals, items.T @ items - np.outer(totals, totals) / n, rng)
        moved = _normal_sums(change.sum(axis=0) / 2, change.T @ change / 4, rng)
    else:
        drawn, swapped = _resampling_weights(n, seed)
        resampled, moved = drawn @ items, swapped @ change

    def gaps(sums: np.ndarray) -> np.ndarray:
        first, second = np.hsplit(np.atleast_2d(sums), 2)
        return (statistic(first) - statistic(second)).T

    def gaps_after(swaps: np.ndarray) -> np.ndarray:
        return gaps(totals + np.hstack([swaps, -swaps]))

    observed = gaps(totals)
    batches = np.array_split(change, 1 + change.size // _BATCH_CELLS)
    differing = np.sum([(gaps_after(batch) != observed).sum(axis=1) for batch in batches], axis=0)
    measures = zip(observed, gaps(resampled), gaps_after(moved), differing, strict=True)
    return [
        Difference(*percentile_interval(gap, spread, n), _p_value(gap, permuted, count))
        if np.isfinite(gap)
        else Difference(*MISSING, np.nan)
        for (gap,), spread, permuted, count in measures
    ]


def text_keys(texts: Iterable[str], seed: int) -> np.ndarray:
    """A seeded hash of each text. A sample of texts is those with the lowest keys."""
    digests = b"".join(hashlib.sha256(f"{seed} {text}".encode()).digest()[:8] for text in texts)
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def balanced_mean(values: np.ndarray, labels: np.ndarray) -> float:
    """The mean over the classes present of each class's mean. Of hits, it is balanced accuracy."""
    sizes = np.bincount(labels)
    if not sizes.sum():
        return np.nan
    return float((np.bincount(labels, values)[sizes > 0] / sizes[sizes > 0]).mean())


def balanced_accuracy(labels: np.ndarray, predictions: np.ndarray) -> Estimate:
    """The `balanced_recall` of some predictions."""
    return balanced_recall(np.bincount(labels, labels == predictions), np.bincount(labels))


def balanced_recall(hits: np.ndarray, sizes: np.ndarray) -> Estimate:
    """The classes' mean recall, with an interval that also holds when one has only a row or two.

    Each class's recall gets an exact (Clopper-Pearson) interval, and the distances to their lower
    and upper ends are added in quadrature.
    """
    from scipy.special import betaincinv

    if not sizes.any():
        return MISSING
    hits, sizes = hits[sizes > 0], sizes[sizes > 0]
    recall, misses = hits / sizes, sizes - hits
    below = np.where(hits > 0, recall - betaincinv(hits, misses + 1, 0.025), 0)
    above = np.where(misses > 0, betaincinv(hits + 1, misses, 0.975) - recall, 0)
    value, (down, up) = recall.mean(), np.linalg.norm([below, above], axis=1) / len(sizes)
    return Estimate(float(value), float(value - down), float(value + up))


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
    p = _p_value(estimate.value, np.mean(permuted, axis=0), int(np.count_nonzero(gaps)))
    return Difference(*estimate, p)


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
