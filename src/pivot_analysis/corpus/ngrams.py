"""N-grams as extra word ids, so that everything built for words also works for phrases."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.sentences import Sentences, mixed
from pivot_analysis.errors import InputError

MAX_ORDER = 5
# N-grams are looked for in a sample of this many tokens, then counted everywhere.
FIT_TOKENS = 20_000_000


def _keys(sentences: Sentences, prefix: np.ndarray, n: int, n_words: int) -> np.ndarray:
    """For each token, a key of the n-gram that starts there, or -1.

    `prefix` holds the id of the (n-1)-gram that starts at each token, or -1.
    """
    keys = np.full(len(prefix), -1, np.int64)
    starts = max(len(prefix) - n + 1, 0)
    rows, last = sentences.rows, sentences.ids[n - 1 :]
    valid = (prefix[:starts] >= 0) & (last < n_words) & (rows[:starts] == rows[n - 1 :])
    keys[:starts] = np.where(valid, prefix[:starts] * np.int64(n_words) + last, -1)
    return keys


def _lookup(keys: np.ndarray, known: np.ndarray, first_id: int) -> np.ndarray:
    found = pc.index_in(pa.array(keys), value_set=pa.array(known)).fill_null(-1).to_numpy()
    return np.where(found >= 0, found + first_id, -1)


@dataclass
class NgramIndex:
    """Ids below `n_words` are words. Bigrams follow, then trigrams, each in the order of `keys`."""

    n_words: int
    keys: list[np.ndarray]

    @classmethod
    def fit(
        cls, sentences: Sentences, n_words: int, order: int, row_keys: np.ndarray | None = None
    ) -> Self:
        """Index the n-grams of up to `order` words that occur more than once.

        A sample is drawn by the `row_keys`, or else by position.
        """
        if not 1 <= order <= MAX_ORDER:
            raise InputError(f"N-grams can have 1 to {MAX_ORDER} words, not {order}.")
        if order > 1 and len(sentences.ids) > FIT_TOKENS:
            share = FIT_TOKENS / len(sentences.ids)
            draws = np.random.default_rng(0).random(len(sentences))
            draws = draws if row_keys is None else mixed(row_keys) / 2.0**64
            sentences = sentences.take(draws < share)
        index, prefix = cls(n_words, []), sentences.ids
        for n in range(2, order + 1):
            keys = _keys(sentences, prefix, n, n_words)
            distinct, counts = np.unique(keys[keys >= 0], return_counts=True)
            known = distinct[counts > 1]
            if n < order:
                prefix = _lookup(keys, known, index.size)
            index.keys.append(known)
        return index

    @property
    def size(self) -> int:
        """The number of ids: words and n-grams."""
        return self.n_words + sum(len(keys) for keys in self.keys)

    def transform(self, sentences: Sentences) -> Sentences:
        """Each sentence as the ids of its known words and n-grams."""
        return Sentences.concat(list(sentences.map_chunks(lambda _, chunk: self._transform(chunk))))

    def _transform(self, sentences: Sentences) -> Sentences:
        columns = [np.where(sentences.ids < self.n_words, sentences.ids, -1)]
        first_id = self.n_words
        for n, known in enumerate(self.keys, start=2):
            columns.append(_lookup(_keys(sentences, columns[-1], n, self.n_words), known, first_id))
            first_id += len(known)
        ids = np.column_stack(columns).astype(np.int32).ravel()
        return Sentences(ids, sentences.offsets * len(columns)).keep_tokens(ids >= 0)

    def names(self, words: pa.Array) -> pa.Array:
        """The text of every id, with an n-gram's words joined by spaces."""
        names = words
        for keys in self.keys:
            prefix, last = names.take(keys // self.n_words), words.take(keys % self.n_words)
            names = pa.concat_arrays([names, pc.binary_join_element_wise(prefix, last, " ")])
        return names


def with_ngrams(corpus: Corpus, order: int) -> Corpus:
    """A corpus to mine in which the training set's n-grams are words too.

    Its sentences are bags of features: decode, encode and save the original corpus instead.
    """
    if order == 1:
        return corpus
    mined = corpus.final_train()
    index = NgramIndex.fit(mined.sentences, len(corpus.words), order, mined.own_keys)
    splits = corpus.splits.values()
    train, dev, test = (replace(s, sentences=index.transform(s.sentences)) for s in splits)
    words, info = index.names(corpus.words), replace(corpus.info, ngrams=order)
    return replace(corpus, words=words, train=train, dev=dev, test=test, info=info)
