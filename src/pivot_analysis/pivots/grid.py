"""Dev accuracy at every (p0, f0), from one count and one pass over the dev sentences."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from pivot_analysis.corpus.corpus import Split
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.pivots.algorithms import tie_draws, winners

F0_VALUES = (1, 3, 5, 10, 20, 50, 100)
_MAX_CHUNK_CELLS = 1 << 21


def default_p0_values(n_classes: int) -> list[float]:
    """0.50 to 0.95 by 0.05, reaching down to chance when there are more than two classes."""
    return [step / 20 for step in range(-(-20 // max(n_classes, 2)), 20)]


def _cumulative_sums(cells: np.ndarray) -> np.ndarray:
    """Sum in place over axes 1 and 2, so that each level includes all the stricter ones."""
    for p in range(cells.shape[1] - 2, -1, -1):
        cells[:, p] += cells[:, p + 1]
    for f in range(cells.shape[2] - 2, -1, -1):
        cells[:, :, f] += cells[:, :, f + 1]
    return cells


def search_grid(
    dev: Split,
    precision: np.ndarray,
    frequency: np.ndarray,
    p0_values: Sequence[float],
    f0_values: Sequence[int],
    tie: str = "random",
    seed: int = 0,
) -> pd.DataFrame:
    """One row for each (p0, f0), with its number of `pivots` and its `dev_accuracy`.

    A pivot at some thresholds is one at all lower thresholds. So each word votes once, in the
    strictest cell that it passes, and running sums give the votes of every other cell. With
    `tie="share"`, the classes that tie share the sentence, as they do on average under `random`.
    """
    p0s, f0s = np.unique(p0_values), np.unique(f0_values)
    n_words, n_classes = precision.shape
    shape = (n_classes, len(p0s), len(f0s))
    x, y = np.nonzero((frequency > f0s[0])[:, None] & (precision > p0s[0]))
    levels = (y, np.searchsorted(p0s, precision[x, y]) - 1, np.searchsorted(f0s, frequency[x]) - 1)
    cell, n_cells = np.ravel_multi_index(levels, shape).astype(np.int32), int(np.prod(shape))
    where = (x.astype(np.int32), cell)
    omega = sparse.csr_array((np.ones(len(x), np.float32), where), (n_words, n_cells))
    n_pivots = _cumulative_sums(np.bincount(cell, minlength=n_cells).reshape(shape)).sum(axis=0)

    draws = tie_draws(len(dev), tie, seed)
    sizes = np.bincount(dev.labels, minlength=n_classes)

    def hits_by_class(rows: slice, chunk: Sentences) -> np.ndarray:
        votes = (chunk.bag(n_words) @ omega).astype(np.int32).T.toarray(order="C")
        votes, labels = _cumulative_sums(votes.reshape(*shape, -1)), dev.labels[rows]
        if tie == "share":
            top = votes == votes.max(axis=0)
            shares = 1 / top.sum(axis=0, dtype=np.int16)
            return np.stack([(top[k] * shares) @ (labels == k) for k in np.flatnonzero(sizes)])
        hits = winners(votes, draws[rows]) == labels
        return np.stack([hits[..., labels == k].sum(-1) for k in np.flatnonzero(sizes)])

    accuracy = np.full(shape[1:], np.nan)
    if len(dev):
        hits = sum(dev.sentences.map_chunks(hits_by_class, max(1, _MAX_CHUNK_CELLS // n_cells)))
        accuracy = (hits / sizes[sizes > 0, None, None]).mean(axis=0)
    grid = pd.DataFrame(product(p0s, f0s), columns=["p0", "f0"])
    return grid.assign(pivots=n_pivots.ravel(), dev_accuracy=accuracy.ravel())


def best_thresholds(grid: pd.DataFrame) -> tuple[float, int]:
    """The (p0, f0) with the highest dev accuracy, and among equals the fewest pivots."""
    row = np.lexsort((grid["pivots"], -grid["dev_accuracy"].round(12).fillna(0)))[0]
    return float(grid["p0"].iloc[row]), int(grid["f0"].iloc[row])
