"""Word counts by class, from which all pivots are derived."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from pivot_analysis.corpus.corpus import Split
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.corpus.splits import repeated_rows
from pivot_analysis.pivots.protocol import RELEASED_MIN_COUNT, Protocol


@dataclass
class Counts:
    """Word counts of a training set. Matrices are words by classes."""

    sampled: np.ndarray
    """Counts as the protocol takes them, in the sample that balancing drew."""
    scale: np.ndarray
    """For each class, the factor that balancing by weight applies. Otherwise ones."""
    observed: np.ndarray
    """Sentences of the sample that hold the word, ignoring up-sampling."""
    sizes: np.ndarray
    """Sentences of each class in the sample, ignoring up-sampling."""
    weights: np.ndarray | None
    """How often each training sentence was drawn, or None for once each."""
    train: Split

    @cached_property
    def repeats(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that repeat an earlier sentence with its label, and the rows they repeat."""
        return repeated_rows(self.train.labelled_hashes())

    @cached_property
    def distinct(self) -> Self:
        """`observed` and `sizes` with each sentence once. Copies are not independent evidence."""
        rows, firsts = self.repeats
        if self.weights is not None:  # of each group, the first row that was drawn stays
            rows, firsts = (each[self.weights[rows] > 0] for each in (rows, firsts))
            lost = np.unique(firsts, return_index=True)[1]
            rows = np.delete(rows, lost[self.weights[firsts[lost]] == 0])
        n_words, n_classes = self.observed.shape
        extra = count_words(self.train.take(rows), n_words, n_classes, Protocol(balance="none"))
        return replace(
            self, observed=self.observed - extra.observed, sizes=self.sizes - extra.sizes
        )

    @cached_property
    def precision(self) -> np.ndarray:
        """p(x, y): the share of word x's count that falls in class y."""
        balanced = self.sampled * self.scale
        totals = balanced.sum(axis=1, keepdims=True)
        # Rounded, so that a share of exactly 0.7 is never above a threshold of 0.7.
        return np.round(balanced / np.where(totals > 0, totals, 1), 12)

    def frequency(self, test: str) -> np.ndarray:
        """For each word, the count that is compared with f0."""
        totals = self.sampled.sum(axis=1)
        if test == "total":
            return totals
        return np.where(totals >= RELEASED_MIN_COUNT, self.sampled.max(axis=1), 0)


def count_words(
    train: Split, n_words: int, n_classes: int, protocol: Protocol, seed: int = 0
) -> Counts:
    """Balance `train` and count each word in each class."""
    labels, weights = train.labels, None
    sizes = np.bincount(labels, minlength=n_classes)
    scale = np.ones(n_classes)
    if protocol.balance == "weight" and len(labels):
        scale = sizes[sizes > 0].min() / np.maximum(sizes, 1)
    elif protocol.balance in ("down", "up") and sizes.min() < sizes.max():
        weights = balance_weights(labels, protocol.balance, seed, train.own_keys)
        sizes = np.bincount(labels[weights > 0], minlength=n_classes)
    # One table serves as both `sampled` and `observed` unless occurrences or redraws count.
    one_table = protocol.count == "sentences" and (weights is None or protocol.balance == "down")

    def count(rows: slice, chunk: Sentences) -> list[sparse.coo_array]:
        drawn = np.ones(len(chunk), np.float32) if weights is None else weights[rows]

        def by_class(bag: sparse.csr_array, weight: np.ndarray) -> sparse.coo_array:
            where = (labels[rows].astype(np.int32), np.arange(len(chunk), dtype=np.int32))
            return (sparse.csr_array((weight, where), (n_classes, len(chunk))) @ bag).tocoo()

        bag = chunk.bag(n_words)
        tables = [by_class(bag, np.minimum(drawn, 1))]
        if protocol.count == "occurrences":
            bag = chunk.bag(n_words, distinct=False)
        return tables if one_table else [*tables, by_class(bag, drawn)]

    totals = [np.zeros((n_classes, n_words), np.int64) for _ in range(1 if one_table else 2)]
    for tables in train.sentences.map_chunks(count):
        for total, table in zip(totals, tables, strict=True):
            total[table.row, table.col] += table.data.astype(np.int64)
    return Counts(totals[-1].T, scale, totals[0].T, sizes, weights, train)


def balance_weights(
    labels: np.ndarray, method: str, seed: int = 0, keys: np.ndarray | None = None
) -> np.ndarray:
    """How often each sentence counts once the classes are of equal size.

    `down` keeps a random part of each larger class. `up` keeps every sentence and draws more of
    each smaller class with replacement. Draws go by the order of any `keys`.
    """
    sizes = np.bincount(labels)
    smallest, largest = sizes[sizes > 0].min(), sizes.max()
    rng = np.random.default_rng(seed)
    weights = np.ones(len(labels), np.float32)
    for label in np.flatnonzero(sizes):
        rows = np.flatnonzero(labels == label)
        if keys is not None:
            rows = rows[np.argsort(keys[rows])]
        if method == "down" and len(rows) > smallest:
            weights[rng.choice(rows, len(rows) - smallest, replace=False)] = 0
        elif method == "up" and len(rows) < largest:
            np.add.at(weights, rng.choice(rows, largest - len(rows)), 1)
    return weights
