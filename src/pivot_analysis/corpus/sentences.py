"""Sentences as one array of word ids and the offsets between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pivot_analysis.parallel import thread_map

R = TypeVar("R")

CHUNK_TOKENS = 1 << 20
_TAKE_BATCH_ROWS = 1 << 16
_BASE = 0x9E3779B97F4A7C15


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """Where each of a run of sentences starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def is_among(hashes: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each of `hashes`, whether it is in the sorted array `known`."""
    if not len(known):
        return np.zeros(len(hashes), bool)
    return known[np.minimum(np.searchsorted(known, hashes), len(known) - 1)] == hashes


def is_repeated(hashes: np.ndarray) -> np.ndarray:
    """For each of `hashes`, whether another equals it."""
    ordered = np.sort(hashes)
    repeated = pa.array(ordered[1:][ordered[1:] == ordered[:-1]])
    return np.asarray(pc.is_in(pa.array(hashes), repeated))


def first_copies(hashes: np.ndarray) -> np.ndarray:
    """For each row, the first row with the same hash."""
    first = np.arange(len(hashes), dtype=np.int32)
    rows = np.flatnonzero(is_repeated(hashes))
    _, starts, copies = np.unique(hashes[rows], return_index=True, return_inverse=True)
    first[rows] = rows[starts[copies]]
    return first


def mixed(values: np.ndarray, seed: int = 0) -> np.ndarray:
    """Whole numbers as evenly spread 64-bit hashes (SplitMix64)."""
    values = values.astype(np.uint64)
    values += np.uint64((seed + 1) * _BASE % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        values ^= values >> np.uint64(shift)
        values *= np.uint64(factor)
    return values


@cache
def _powers(bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The first 2**bits powers of the hash base and of its inverse, modulo 2**64."""
    forward, backward = (
        np.cumprod(np.full(1 << bits, base, np.uint64)) for base in (_BASE, pow(_BASE, -1, 1 << 64))
    )
    return forward, backward


@dataclass
class Sentences:
    """Sentence `i` is `ids[offsets[i]:offsets[i + 1]]`. A sentence may be empty."""

    ids: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lists(cls, sentences: Sequence[Sequence[int]]) -> Sentences:
        """Sentences from lists of word ids."""
        ids = np.fromiter((word for sentence in sentences for word in sentence), np.int32)
        return cls(ids, offsets_of(np.fromiter(map(len, sentences), np.int64)))

    @classmethod
    def concat(cls, parts: Sequence[Sentences]) -> Sentences:
        """The sentences of all `parts`, in order."""
        if not parts:
            return cls.from_lists([])
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.ids for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        row = range(len(self))[row]
        return self.ids[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> np.ndarray:
        """The number of words in each sentence."""
        return np.diff(self.offsets)

    @property
    def rows(self) -> np.ndarray:
        """For each token, the sentence that it belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def with_ids(self, ids: np.ndarray) -> Sentences:
        """The same sentences with each token replaced."""
        return Sentences(ids.astype(np.int32, copy=False), self.offsets)

    def keep_tokens(self, keep: np.ndarray) -> Sentences:
        """The same sentences with only the tokens where `keep` is true."""
        return Sentences(self.ids[keep], offsets_of(keep)[self.offsets])

    def slice(self, start: int, stop: int) -> Sentences:
        """A run of sentences, sharing this object's ids."""
        offsets = self.offsets[start : stop + 1]
        return Sentences(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, rows: np.ndarray | Sequence[int]) -> Sentences:
        """A copy of the sentences at `rows`, given as positions or as a mask."""
        rows = np.asarray(rows)
        if rows.dtype == bool:
            lengths = self.lengths
            return Sentences(self.ids[np.repeat(rows, lengths)], offsets_of(lengths[rows]))
        rows = rows.astype(np.int64, copy=False)
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = offsets_of(lengths)
        ids = np.empty(offsets[-1], self.ids.dtype)
        for first in range(0, len(rows), _TAKE_BATCH_ROWS):  # positions take twice the space of ids
            part = _Rows(first, first + _TAKE_BATCH_ROWS)
            positions = np.repeat(starts[part] - offsets[:-1][part], lengths[part])
            place = _Rows(offsets[first], offsets[first] + len(positions))
            ids[place] = self.ids[positions + np.arange(place.start, place.stop)]
        return Sentences(ids, offsets)

    def partition(self, parts: np.ndarray, n_parts: int) -> list[Sentences]:
        """Split into parts 0 to `n_parts - 1` in place. This object is empty afterwards.

        `parts` gives each sentence's part. Sentences of any other part are dropped.
        """
        lengths = self.lengths
        offsets = [offsets_of(lengths[parts == part]) for part in range(n_parts)]
        del lengths
        first = self.ids if self.ids.flags.writeable else np.empty(offsets[0][-1], np.int32)
        buffers = [first, *(np.empty(each[-1], np.int32) for each in offsets[1:])]
        filled = [0] * n_parts
        for rows, chunk in self.chunks():
            pieces = [chunk.take(parts[rows] == part).ids for part in range(n_parts)]
            for part, piece in enumerate(pieces):
                buffers[part][filled[part] : filled[part] + len(piece)] = piece
                filled[part] += len(piece)
        self.ids, self.offsets = np.empty(0, np.int32), np.zeros(1, np.int64)
        return [Sentences(buffers[part][: filled[part]], offsets[part]) for part in range(n_parts)]

    def chunks(
        self, tokens: int = CHUNK_TOKENS, max_rows: int | None = None
    ) -> Iterator[tuple[_Rows, Sentences]]:
        """Runs of about `tokens` tokens, each with the slice of rows that it covers."""
        cuts = np.searchsorted(self.offsets, np.arange(tokens, self.offsets[-1], tokens))
        steps = np.arange(0, len(self), max_rows or max(len(self), 1))
        for start, stop in pairwise(np.unique([*steps, *cuts, len(self)]).tolist()):
            yield _Rows(start, stop), self.slice(start, stop)

    def map_chunks(
        self, function: Callable[[_Rows, Sentences], R], max_rows: int | None = None
    ) -> Iterator[R]:
        """`function(rows, chunk)` for each chunk, on threads and in order."""
        return thread_map(lambda item: function(*item), self.chunks(max_rows=max_rows))

    def bag(self, n_words: int, *, distinct: bool = True) -> sparse.csr_array:
        """The sentence-by-word matrix, without ids from `n_words` up.

        It marks the words present. With `distinct=False` it counts occurrences, as repeated
        entries that every product sums.
        """
        known = self
        if len(self.ids) and self.ids.max() >= n_words:
            known = self.keep_tokens(self.ids < n_words)
        index_type = np.int32 if len(known.ids) < 2**31 else np.int64
        cells = known.ids.astype(index_type), known.offsets.astype(index_type)
        ones = np.ones(len(known.ids), np.float32)
        matrix = sparse.csr_array((ones, *cells), shape=(len(self), n_words))
        if distinct:
            matrix.sum_duplicates()
            matrix.data.fill(1)
        return matrix

    def word_counts(self, n_words: int) -> np.ndarray:
        """How often each word occurs."""
        counts = (np.bincount(chunk.ids, minlength=n_words) for _, chunk in self.chunks())
        return sum(counts, np.zeros(n_words, np.int64))

    def hashes(self, word_keys: np.ndarray | None = None) -> np.ndarray:
        """A 64-bit hash of each sentence's word ids, or else of its `word_keys`, in order."""
        hashes = np.empty(len(self), np.uint64)
        for rows, values in self.map_chunks(lambda rows, s: (rows, s._polynomial(word_keys))):
            hashes[rows] = values
        return hashes

    def _polynomial(self, word_keys: np.ndarray | None) -> np.ndarray:
        forward, backward = _powers(max(len(self.ids).bit_length(), 10))
        sums = np.zeros(len(self.ids) + 1, np.uint64)
        terms = sums[1:]
        if word_keys is None:
            np.add(self.ids, 1, out=terms, casting="unsafe")
        else:
            word_keys.take(self.ids, out=terms, mode="clip")
        terms *= forward[: len(terms)]
        np.cumsum(terms, out=terms)
        return np.diff(sums[self.offsets]) * backward[self.offsets[:-1]]


_Rows = slice  # The method `slice` hides the built-in inside the class.
