"""Pang and Gimpel's similarity: the cosine between idf-weighted means of word vectors."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from pivot_analysis.corpus.corpus import Sentences
from pivot_analysis.evaluation.scorers.retention import MASK

_DIMENSIONS = 100
_WINDOW = 4
_MAX_WORDS = 10_000
_MIN_COUNT = 5
_MAX_SENTENCES = 100_000


class VectorFile(NamedTuple):
    """A user's word vectors, and the digest of the file that held them."""

    vectors: Mapping[str, np.ndarray]
    digest: str


class WordVectors:
    """Sentence vectors from a GloVe or word2vec file, or from the corpus itself.

    A word with no vector is a dimension of its own, so that two unknown names still differ.
    `learned` is the `table` of an earlier fit to the same sentences.
    """

    def __init__(
        self,
        sentences: Sentences,
        words: Sequence[str],
        file: VectorFile | None,
        learned: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        holding = np.asarray(sentences.bag(len(words)).sum(axis=0, dtype=np.int64)).ravel()
        self._idf = dict(zip(words, np.log(len(sentences) / np.maximum(holding, 1)), strict=True))
        self._idf[MASK] = 1.0  # as light as a common word
        self._rarest = float(np.log(len(sentences)))
        self.recipe = f"idf-vectors-v1:{file.digest}" if file else "idf-corpus-vectors-v2"
        self.table = file.vectors if file else learned or corpus_vectors(sentences, words)
        sample = list(islice(self.table.values(), 1000))
        self._width = len(sample[0]) if sample else _DIMENSIONS
        self._length = float(np.median(np.linalg.norm(sample, axis=1))) if sample else 1.0

    def cosine(self, sources: Sequence[str], outputs: Sequence[str]) -> np.ndarray:
        """The cosine of each normalised pair's vectors; 0 if a side is empty."""
        column: dict[str, int] = {}
        texts = [*sources, *outputs]
        rows = [[column.setdefault(word, len(column)) for word in text.split()] for text in texts]
        ids = np.array([number for row in rows for number in row], int)
        idf = np.array([max(self._idf.get(word, self._rarest), 1e-6) for word in column])
        bags = sparse.csr_array((idf[ids], ids, np.cumsum([0, *map(len, rows)])))
        bags.sum_duplicates()
        absent = np.zeros(self._width)
        known = bags @ np.array([self.table.get(word, absent) for word in column])
        unknown = bags @ sparse.diags_array([self._length * (w not in self.table) for w in column])

        def dot(left: slice, right: slice) -> np.ndarray:
            return (known[left] * known[right]).sum(1) + (unknown[left] * unknown[right]).sum(1)

        old, new = slice(len(sources)), slice(len(sources), None)
        return (dot(old, new) / np.sqrt(dot(old, old) * dot(new, new)).clip(1e-12)).clip(-1, 1)


def corpus_vectors(sentences: Sentences, words: Sequence[str]) -> dict[str, np.ndarray]:
    """Unit vectors from the leading eigenvectors of the words' positive PMI matrix.

    They are learnt from the first sentences. Neither the words' ids nor their letters matter.
    """
    sentences = sentences.take(np.arange(min(len(sentences), _MAX_SENTENCES)))
    seen, first, counts = np.unique(sentences.ids, return_index=True, return_counts=True)
    kept = seen[np.lexsort((first, -counts))[: min((counts >= _MIN_COUNT).sum(), _MAX_WORDS)]]
    codes = np.full(len(words), -1)
    codes[kept] = np.arange(len(kept))
    near = _cooccurrences(codes[sentences.ids], sentences.lengths, len(kept))
    if not near.nnz:
        return {}
    totals = np.asarray(near.sum(axis=1)).ravel()
    pmi = np.log(near.data * totals.sum() / (totals[near.row] * totals[near.col]))
    matrix = sparse.csr_array((np.maximum(pmi, 0), (near.row, near.col)), shape=near.shape)
    rng = np.random.default_rng(0)
    basis = rng.standard_normal((len(kept), min(len(kept), _DIMENSIONS + 20)))
    for _ in range(4):  # subspace iteration: seeded, and sure to finish on any matrix
        basis = np.linalg.qr(matrix @ basis)[0]
    values, rotation = np.linalg.eigh(basis.T @ (matrix @ basis))
    top = np.argsort(-np.abs(values))[:_DIMENSIONS]
    table = _unit(basis @ rotation[:, top] * np.sqrt(np.abs(values[top])))
    return {words[word]: row for word, row in zip(kept, table, strict=True) if row.any()}


def _cooccurrences(codes: np.ndarray, lengths: np.ndarray, size: int) -> sparse.coo_array:
    owner = np.repeat(np.arange(len(lengths)), lengths)
    total = sparse.csr_array((size, size))
    for gap in range(1, _WINDOW + 1):
        left, right = codes[:-gap], codes[gap:]
        keep = (owner[:-gap] == owner[gap:]) & (left >= 0) & (right >= 0)
        weights = np.full(int(keep.sum()), 1 / gap)
        total += sparse.csr_array((weights, (left[keep], right[keep])), shape=(size, size))
    return (total + total.T).tocoo()


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
