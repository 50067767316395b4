"""A language model trained on both styles of the corpus: Kneser-Ney n-grams."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import regex

from pivot_analysis.corpus.corpus import Sentences

_DISCOUNT = 0.75
_UNKNOWN, _START, _END = 0, 1, 2
_SHORTFALL_WEIGHT = 10
_FINAL_MARKS = regex.compile(r"(?r)[\p{P}\s]+$")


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

    def __init__(
        self, sentences: Sentences, words: Sequence[str], of_letters: bool = False
    ) -> None:
        """Trigrams of words, or 5-grams if the `words` are letters."""
        self._order, self._power = (5, 1.0) if of_letters else (3, 0.5)
        self._split: Callable[[str], list[str]] = list if of_letters else str.split
        self.recipe = f"kneser-ney-{self._order}-v2"
        self.name = f"Kneser-Ney {'5-grams of letters' if of_letters else 'trigrams'}"
        counts = np.bincount(sentences.ids, minlength=len(words))
        most = int(2 ** (63 / self._order)) - _END - 2  # An n-gram's ids must fit in 63 bits.
        common = np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), most)]
        codes = np.full(len(words), _UNKNOWN, dtype=np.int64)
        codes[common] = np.arange(len(common)) + _END + 1
        self._code = {words[word]: int(codes[word]) for word in common}
        self._size = len(common) + _END + 1
        self._rare_words = max(int((counts == 1).sum()), len(common), 1)
        keys = self._keys(codes[sentences.ids], sentences.lengths)
        self._alone = (np.bincount(keys % self._size, minlength=self._size) + 1) / len(keys)
        self._counts: list[_Counts] = []
        for order in reversed(range(self._order)):
            self._counts.insert(0, _Counts(keys, self._size))
            keys = self._counts[0].keys % self._size**order

    @classmethod
    def of_letters(cls, texts: Sequence[str]) -> Self:
        """5-grams of the letters of normalised texts."""
        letters, ids = np.unique(list("".join(texts)), return_inverse=True)
        sentences = Sentences(ids, np.cumsum([0, *map(len, texts)]))
        return cls(sentences, letters.tolist(), of_letters=True)

    def losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's negative log-likelihood, and its number of words plus the sentence end."""
        owner, loss, _ = self._token_losses(texts)
        return np.bincount(owner, loss), np.bincount(owner)

    def disorder(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's mean loss, plus its broken joints for each letter or root of its words.

        A joint is broken as far as a word is less likely there than it is anywhere. A rare word
        is none, and nor is a missing final stop.
        """
        owner, loss, shortfall = self._token_losses([_FINAL_MARKS.sub("", t) for t in texts])
        words = np.diff(owner, append=-1) == 0  # all but each text's end
        sizes = np.bincount(owner, words).clip(1)
        joints = np.bincount(owner, shortfall * words) / sizes**self._power
        return np.bincount(owner, loss * words) / sizes + _SHORTFALL_WEIGHT * joints

    def _token_losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each token: its text, its loss, and by how much that exceeds its loss alone."""
        rows = [[self._code.get(word, _UNKNOWN) for word in self._split(text)] for text in texts]
        lengths = np.array([len(row) for row in rows], dtype=np.int64)
        keys = self._keys(np.array([c for row in rows for c in row], dtype=np.int64), lengths)
        word, p = keys % self._size, np.full(len(keys), 1 / (self._size - 1))
        for order, counts in enumerate(self._counts, 1):
            p = counts.interpolate(keys % self._size**order, p)
        loss = -np.log(p) + np.log(self._rare_words) * (word == _UNKNOWN)
        shortfall = np.log(self._alone[word] / p).clip(0)
        return np.repeat(np.arange(len(rows)), lengths + 1), loss, shortfall

    def _keys(self, codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The packed n-gram that ends at each word and at each sentence end."""
        order, owners = self._order, np.repeat(np.arange(len(lengths)), lengths)
        padded = np.full(len(codes) + order * len(lengths), _START, dtype=np.int64)
        padded[np.arange(len(codes)) + order * owners + order - 1] = codes
        padded[np.cumsum(lengths + order) - 1] = _END
        at = np.flatnonzero(padded != _START)
        return np.sum([padded[at - back] * self._size**back for back in range(order)], axis=0)


def _lookup(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)
