"""Choosing the thresholds of an audit without any random draw.

Dev accuracy is nearly flat over much of the grid, while the pivot share is not. A random dev split
or a random tie would move the choice, and with it the share, far outside its interval.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.splits import split_folds
from pivot_analysis.pivots.algorithms import word_frequency
from pivot_analysis.pivots.counts import Counts
from pivot_analysis.pivots.fit import PivotFit, candidates
from pivot_analysis.pivots.grid import best_thresholds, search_grid
from pivot_analysis.pivots.method import Method

FOLDS = 10
#: Cross-validation stops once it has classified this many sentences.
ENOUGH_SENTENCES = 50_000


def fit_deterministic(corpus: Corpus, method: Method) -> PivotFit:
    """Mine at the thresholds that classify dev best, or without dev, by cross-validation."""
    p0s, f0s = candidates(corpus, method.p0, method.f0)
    fit = replace(method, p0=p0s[0], f0=f0s[0]).fit(corpus)
    if len(p0s) * len(f0s) == 1:
        return fit
    tie = "share" if method.protocol.tie == "random" else method.protocol.tie
    grids, sizes = [], []
    for counts, held_out in _validation_sets(fit):
        frequency = word_frequency(counts, method.protocol, fit.is_stop_word)
        grids.append(search_grid(held_out, counts.precision, frequency, p0s, f0s, tie))
        sizes.append(len(held_out))
        if sum(sizes) >= ENOUGH_SENTENCES:
            break
    accuracy = np.average([grid["dev_accuracy"] for grid in grids], axis=0, weights=sizes)
    grid = grids[0].assign(dev_accuracy=accuracy)
    return replace(fit.at(*best_thresholds(grid)), grid=grid)


def _validation_sets(fit: PivotFit) -> Iterator[tuple[Counts, Split]]:
    """Word counts, each with sentences that they do not include."""
    train, dev = fit.corpus.train, fit.corpus.dev
    if len(dev):
        yield fit.tuning_counts, dev
        return
    folds = split_folds(train, FOLDS)
    for fold in np.unique(folds):
        yield fit.mined_from(train.take(folds != fold)).counts, train.take(folds == fold)
