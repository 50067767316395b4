"""Algorithm 3: the precision-recall histogram."""

import numpy as np
from scipy import sparse

from pivot_analysis.corpus.corpus import Split
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.pivots.protocol import Protocol

BINS = (0.5, 0.6, 0.7, 0.8, 0.9)
# Each bin is [edge, next edge). The released code's bins are (0.5, 0.6), [0.6, 0.7], (0.7, 0.8),
# [0.8, 0.9) and [0.9, 1.0), which loses the words seen in one class only.
_EPSILON = 1e-13
_EDGES = {
    "even": (0.5, 0.6, 0.7, 0.8, 0.9, 1 + _EPSILON),
    "released": (0.5 + _EPSILON, 0.6, 0.7 + _EPSILON, 0.8, 0.9, 1.0),
}
_MAX_CHUNK_CELLS = 1 << 22


def precision_recall_histogram(
    train: Split,
    precision: np.ndarray,
    frequency: np.ndarray,
    protocol: Protocol,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """The recall r_i of each class under the pivot classifier of each precision range i.

    The result is classes by `BINS`. A sentence with no vote is not recalled, and one whose class
    ties for first is.
    """
    n_words, n_classes = precision.shape
    bins = np.searchsorted(_EDGES[protocol.histogram_bins], precision, side="right") - 1
    x, y = np.nonzero((frequency > 1)[:, None] & (bins >= 0) & (bins < len(BINS)))
    cells = (x.astype(np.int32), (y * len(BINS) + bins[x, y]).astype(np.int32))
    omega = sparse.csr_array((np.ones(len(x), np.float32), cells), (n_words, n_classes * len(BINS)))

    def recalled(rows: slice, chunk: Sentences) -> np.ndarray:
        labels = train.labels[rows]
        votes = (chunk.bag(n_words) @ omega).toarray().reshape(len(chunk), n_classes, len(BINS))
        own = votes[np.arange(len(chunk)), labels]
        hits = own > 0
        if protocol.histogram_bar == "vote":
            for rival in range(n_classes):
                hits &= own >= votes[:, rival]
        drawn = hits if weights is None else hits * weights[rows, None]
        return np.column_stack([np.bincount(labels, bar, n_classes) for bar in drawn.T])

    hits = sum(train.sentences.map_chunks(recalled, _MAX_CHUNK_CELLS // omega.shape[1]))
    return hits / np.maximum(np.bincount(train.labels, weights, n_classes), 1)[:, None]
