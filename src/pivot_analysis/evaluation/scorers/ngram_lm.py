"""A language model trained on both styles of the corpus: interpolated Kneser-Ney trigrams."""

from collections.abc import Sequence

import numpy as np

from pivot_analysis.corpus.corpus import Sentences

_DISCOUNT = 0.75
_UNKNOWN, _START, _END = 0, 1, 2
_MAX_WORDS = 2_000_000  # three ids must fit in 63 bits


class _Counts:
    """One order's counts of (context, word), packed as `context * size + word`."""

    def __init__(self, keys: np.ndarray, size: int) -> None:
        self.size = size
        self.keys, self.counts = np.unique(keys, return_counts=True)
        self.contexts, first, self.kinds = np.unique(
            self.keys // size, return_index=True, return_counts=True
        )
        self.totals = np.add.reduceat(self.counts, first)

    def interpolate(self, keys: np.ndarray, lower: np.ndarray) -> np.ndarray:
        count = _lookup(self.keys, self.counts, keys)
        total = _lookup(self.contexts, self.totals, keys // self.size)
        kinds = _lookup(self.contexts, self.kinds, keys // self.size)
        mixed = np.maximum(count - _DISCOUNT, 0) + _DISCOUNT * kinds * lower
        return np.where(total > 0, mixed / np.maximum(total, 1), lower)


class NgramLanguageModel:
    """Words seen once stand for all unknown words, and share that probability evenly.

    Without the sharing, a string of nonsense words would be cheap to predict.
    """

    recipe = "kneser-ney-3-v1"

    def __init__(self, sentences: Sentences, words: Sequence[str]) -> None:
        counts = np.bincount(sentences.ids, minlength=len(words))
        common = np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), _MAX_WORDS)]
        codes = np.full(len(words), _UNKNOWN, dtype=np.int64)
        codes[common] = np.arange(len(common)) + _END + 1
        self._code = {words[word]: int(codes[word]) for word in common}
        self._size = len(common) + _END + 1
        self._rare_words = max(int((counts == 1).sum()), len(common), 1)
        self._trigrams = _Counts(self._keys(codes[sentences.ids], sentences.lengths), self._size)
        self._bigrams = _Counts(self._trigrams.keys % self._size**2, self._size)
        self._unigrams = _Counts(self._bigrams.keys % self._size, self._size)

    def losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's negative log-likelihood, and its number of words plus the sentence end."""
        rows = [[self._code.get(word, _UNKNOWN) for word in text.split()] for text in texts]
        lengths = np.array([len(row) for row in rows], dtype=np.int64)
        keys = self._keys(np.array([c for row in rows for c in row], dtype=np.int64), lengths)
        word = keys % self._size
        p = self._unigrams.interpolate(word, np.full(len(keys), 1 / (self._size - 1)))
        p = self._trigrams.interpolate(keys, self._bigrams.interpolate(keys % self._size**2, p))
        loss = -np.log(p) + np.log(self._rare_words) * (word == _UNKNOWN)
        owner = np.repeat(np.arange(len(rows)), lengths + 1)
        return np.bincount(owner, loss, minlength=len(rows)), lengths + 1

    def _keys(self, codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The packed trigram that ends at each word and at each sentence end."""
        padded = np.full(len(codes) + 3 * len(lengths), _START, dtype=np.int64)
        padded[np.arange(len(codes)) + 3 * np.repeat(np.arange(len(lengths)), lengths) + 2] = codes
        padded[np.cumsum(lengths + 3) - 1] = _END
        at = np.flatnonzero(padded != _START)
        return (padded[at - 2] * self._size + padded[at - 1]) * self._size + padded[at]


def _lookup(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)
