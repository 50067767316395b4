"""Algorithms 1, 2 and 3 of Fu et al.: pivot discovery, the pivot classifier and the histogram."""

import numpy as np
from scipy import sparse

from pivot_analysis.corpus.corpus import Split
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.pivots.counts import Counts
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
_DENSE_CLASSES = 3  # up to here, a dense product is faster


def word_frequency(counts: Counts, protocol: Protocol, is_stop_word: np.ndarray) -> np.ndarray:
    """The frequency that is compared with f0. It is 0 for words that may not be pivots."""
    frequency = counts.frequency(protocol.frequency_test)
    return np.where(is_stop_word, 0, frequency) if protocol.drop_stop_words else frequency


def discover_pivots(precision: np.ndarray, frequency: np.ndarray, p0: float, f0: int) -> np.ndarray:
    """Ω as a words-by-classes mask: x is a pivot of y if its frequency > f0 and p(x, y) > p0."""
    return (frequency > f0)[:, None] & (precision > p0)


def count_votes(sentences: Sentences, pivots: np.ndarray) -> np.ndarray:
    """s_y = |s ∩ Ω_y| for each sentence s and class y, as sentences by classes."""
    omega = sparse.csr_array(pivots, dtype=np.float32)
    votes = np.empty((len(sentences), pivots.shape[1]), np.int32)
    is_pivot = np.append(np.diff(omega.indptr) > 0, False)  # the last is for unknown words

    def count(rows: slice, chunk: Sentences) -> tuple[slice, sparse.csr_array]:
        voters = chunk.keep_tokens(is_pivot.take(chunk.ids, mode="clip"))
        return rows, voters.bag(len(pivots)) @ omega

    for rows, product in sentences.map_chunks(count):
        votes[rows] = product.toarray()
    return votes


def tie_draws(n: int, tie: str, seed: int = 0) -> np.ndarray:
    """For each sentence, a number in [0, 1) that picks among the classes that tie."""
    if tie == "last":
        return np.full(n, 1 - 1e-6)
    # A stream of its own, so that it shares nothing with the draws that split or balance.
    return np.random.default_rng([seed, 2]).random(n)


def winners(votes: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The argmax over the first axis, the classes. The last axis is the sentences."""
    top = votes == votes.max(axis=0)
    remaining = (draws * top.sum(axis=0, dtype=np.int16)).astype(np.int16)
    winner = np.zeros(remaining.shape, np.int16)
    for tied in top[:-1]:
        remaining -= tied
        winner += remaining >= 0
    return winner


def classify(
    sentences: Sentences, pivots: np.ndarray, tie: str = "random", seed: int = 0
) -> np.ndarray:
    """y(s) = argmax_y |s ∩ Ω_y| for each sentence s."""
    votes = count_votes(sentences, pivots)
    return winners(votes.T, tie_draws(len(sentences), tie, seed))


def credit(votes: np.ndarray, labels: np.ndarray, tie: str, seed: int = 0) -> np.ndarray:
    """For each sentence, 1 if its class wins the vote. With `tie="share"`, its share of the win."""
    if tie != "share":
        return (winners(votes.T, tie_draws(len(labels), tie, seed)) == labels).astype(float)
    top = votes == votes.max(axis=1, keepdims=True)
    return top[np.arange(len(labels)), labels] / top.sum(axis=1)


def outcomes(votes: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Masks of the sentences whose class wins the vote alone, ties for first, or loses."""
    top = votes == votes.max(axis=1, keepdims=True)
    leads, alone = top[np.arange(len(labels)), labels], top.sum(axis=1) == 1
    return {"right": leads & alone, "tied": leads & ~alone, "wrong": ~leads}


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
    is_narrow = n_classes <= _DENSE_CLASSES
    omega = omega.toarray() if is_narrow else omega

    def recalled(rows: slice, chunk: Sentences) -> np.ndarray:
        labels = train.labels[rows]
        votes = chunk.bag(n_words) @ omega
        votes = (votes if is_narrow else votes.toarray()).reshape(len(chunk), n_classes, len(BINS))
        own = votes[np.arange(len(chunk)), labels]
        hits = own > 0
        if protocol.histogram_bar == "vote":
            for rival in range(n_classes):
                hits &= own >= votes[:, rival]
        drawn = hits if weights is None else hits * weights[rows, None]
        return np.column_stack([np.bincount(labels, bar, n_classes) for bar in drawn.T])

    hits = sum(train.sentences.map_chunks(recalled, _MAX_CHUNK_CELLS // omega.shape[1]))
    return hits / np.maximum(np.bincount(train.labels, weights, n_classes), 1)[:, None]
