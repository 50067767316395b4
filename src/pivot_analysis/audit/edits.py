"""What changed between a source and its output: modified words and masked edit distance."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import Levenshtein
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import Encoder, join_words
from pivot_analysis.corpus.sentences import Sentences, mixed
from pivot_analysis.parallel import thread_map

MASK, UNKNOWN = 0, 1
TOP_SUBSTITUTIONS = 20
_CHUNK_PAIRS = 20_000


def word_keys(sentences: Sentences, words: pa.Array) -> np.ndarray:
    """A hash of each sentence that depends on its words alone, and not on their ids."""
    keys = np.bincount(sentences.ids, minlength=len(words))
    used = np.flatnonzero(keys)
    encoded = words.take(used).cast(pa.binary()).to_numpy(zero_copy_only=False)
    keys[used] = np.fromiter(map(zlib.crc32, encoded), np.int64, len(used))
    return mixed(sentences.hashes(mixed(keys)))


@dataclass
class Pairs:
    """Sources and outputs as ids into `words`, and the position of each pair's target class."""

    source: Sentences
    output: Sentences
    target: np.ndarray
    words: pa.Array
    n_known: int = 0
    """How many of the words are the corpus's."""
    origin: np.ndarray | None = None
    """The position of each source's stated class, or -1, if there are more than two classes."""

    @classmethod
    def encode(cls, corpus: Corpus, pairs: pd.DataFrame, tokenized: bool = True) -> Pairs:
        """Encode a table of `source`, `output` and `target`. An unknown target becomes -1.

        Text that is not `tokenized` gets the default tokeniser whatever the corpus has, so that
        `great!` against `great !` is no edit.
        """
        encoder = Encoder(corpus.tokenizer if tokenized else "default", corpus.words)
        both, n = encoder.encode_chunks([pairs["source"], pairs["output"]]), len(pairs)
        target = pd.Index(corpus.classes).get_indexer(pd.Index(pairs["target"]))
        origin = None
        if len(corpus.classes) > 2 and "source_class" in pairs:
            origin = pd.Index(corpus.classes).get_indexer(pd.Index(pairs["source_class"]))
        sides = both.slice(0, n), both.slice(n, 2 * n)
        return cls(*sides, target, encoder.words, len(corpus.words), origin)

    def texts(self) -> pd.DataFrame:
        """The `source` and `output` of each pair as they are compared: tokens joined by spaces."""
        sides = {"source": self.source, "output": self.output}
        return pd.DataFrame({n: join_words(self.words, s).to_pandas() for n, s in sides.items()})

    @cached_property
    def source_keys(self) -> np.ndarray:
        """A number for each distinct source, which is the same in every system."""
        return self._keys(self.source)

    def _keys(self, side: Sentences) -> np.ndarray:
        """The upper half, which orders the keys, does not depend on the alphabet."""
        shapes = -pc.utf8_length(self.words).to_numpy().astype(np.int64)
        shapes[: self.n_known] = np.arange(self.n_known)
        upper = mixed(side.hashes(mixed(shapes))) >> 32 << 32
        return upper | word_keys(side, self.words) >> 32

    def first_rows(self, size: int) -> np.ndarray:
        """The rows of a sample, in an order that depends on their words alone.

        Systems with the same sources get the same sample, and a smaller one starts a larger one.
        """
        keys, last = self.source_keys, min(size, len(self)) - 1
        rows = np.flatnonzero(keys <= np.partition(keys, last)[last])
        order = np.lexsort((self._keys(self.output.take(rows)), self.target[rows], keys[rows]))
        return rows[order][:size]

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: np.ndarray) -> Pairs:
        """The pairs at `rows`."""
        source, output = self.source.take(rows), self.output.take(rows)
        origin = None if self.origin is None else self.origin[rows]
        return replace(self, source=source, output=output, target=self.target[rows], origin=origin)

    def bags(self) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
        """The words of the sources and of the outputs, and how rare each is among both."""
        sources, outputs = (side.bag(len(self.words)) for side in (self.source, self.output))
        rarity = np.log((2 * len(self) + 2) / (1 + sources.sum(axis=0) + outputs.sum(axis=0)))
        return sources, outputs, rarity

    def renumbered(self, numbers: np.ndarray) -> Pairs:
        """The same pairs with word `i` as `numbers[i]`."""
        source, output = (side.with_ids(numbers[side.ids]) for side in (self.source, self.output))
        return replace(self, source=source, output=output)

    def chunks(self) -> Iterator[tuple[Sentences, Sentences]]:
        """Sources and outputs, a few thousand pairs at a time."""
        for start in range(0, max(len(self), 1), _CHUNK_PAIRS):
            stop = start + _CHUNK_PAIRS
            yield self.source.slice(start, stop), self.output.slice(start, stop)


class _WordSets:
    """The union of each pair's two word sets, and where each token is in it."""

    def __init__(self, source: Sentences, output: Sentences) -> None:
        self.sides = (source, output)
        n_words = 1 + max(int(side.ids.max(initial=0)) for side in self.sides)
        union = source.bag(n_words) + 2 * output.bag(n_words)
        union.sort_indices()
        self.words = Sentences(union.indices, union.indptr)
        self.modified = union.data != 3
        union.data = np.arange(union.nnz)
        self.positions = [union[s.rows, s.ids] if len(s.ids) else s.ids for s in self.sides]

    def count(self, flags: np.ndarray) -> np.ndarray:
        """For each pair, how many words of its union are flagged."""
        return self.words.keep_tokens(flags).lengths

    def as_characters(self, masked: np.ndarray | None = None) -> list[list[str]]:
        """Both sides as strings with one character a word, which Levenshtein reads fastest."""
        codes = 1 + np.arange(len(self.words.ids)) - self.words.offsets[self.words.rows]
        if masked is not None:
            codes[masked] = MASK
        sides = []
        for side, positions in zip(self.sides, self.positions, strict=True):
            text = codes[positions].astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
            sides.append([text[a:b] for a, b in pairwise(side.offsets.tolist())])
        return sides

    def as_decimal_ids(self, masked: np.ndarray, names: pa.Array) -> list[list[str]]:
        """Both sides as decimal ids joined by spaces, which is what the released code compares."""
        ids = np.where(masked, MASK, self.words.ids)
        return [
            join_words(names, side.with_ids(ids[positions])).to_pylist()
            for side, positions in zip(self.sides, self.positions, strict=True)
        ]


def measure_edits(pairs: Pairs, is_pivot: np.ndarray, mask: str, distance: str) -> pd.DataFrame:
    """For each pair: `modified`, `modified_pivots` and the masked `distance`.

    The modified words are the symmetric difference of the two word sets. Both counts are half a
    set's size, so that swapping one word for another counts as one.
    """
    names = pa.array(np.arange(len(is_pivot) * (distance == "characters"))).cast(pa.string())

    def measure(chunk: tuple[Sentences, Sentences]) -> pd.DataFrame:
        sets = _WordSets(*chunk)
        pivot = is_pivot[sets.words.ids]
        both = sets.modified & pivot
        masked = {"modified": sets.modified, "pivots": pivot, "modified_pivots": both}[mask]
        sides = sets.as_decimal_ids(masked, names) if len(names) else sets.as_characters(masked)
        counts = {"modified": sets.count(sets.modified), "modified_pivots": sets.count(both)}
        distances = np.fromiter(map(Levenshtein.distance, *sides), np.int64)
        return (pd.DataFrame(counts) / 2).assign(distance=distances)

    return pd.concat(thread_map(measure, pairs.chunks()), ignore_index=True)


def modified_words(pairs: Pairs) -> Sentences:
    """For each pair, the distinct words that only one side has."""
    sets = _WordSets(pairs.source, pairs.output)
    return sets.words.keep_tokens(sets.modified)


def changed_words(pairs: Pairs) -> pd.DataFrame:
    """For each pair, the words that were `removed` and those `added`, joined by spaces."""

    def describe(chunk: tuple[Sentences, Sentences]) -> pd.DataFrame:
        sets = _WordSets(*chunk)
        removed, added = (
            join_words(pairs.words, side.keep_tokens(sets.modified[positions])).to_pandas()
            for side, positions in zip(sets.sides, sets.positions, strict=True)
        )
        return pd.DataFrame({"removed": removed, "added": added})

    return pd.concat(thread_map(describe, pairs.chunks()), ignore_index=True)


def substitutions(pairs: Pairs) -> pd.DataFrame:
    """The commonest replacements in the aligned pairs: `removed`, `added` and `count`."""
    counter: Counter[tuple[bytes, bytes]] = Counter()
    for source, output in pairs.chunks():
        before, after = (side.ids.astype(np.int32).tobytes() for side in (source, output))
        starts = (side.offsets[:-1].tolist() for side in (source, output))
        counter.update(
            (before[4 * (i + i1) : 4 * (i + i2)], after[4 * (j + j1) : 4 * (j + j2)])
            for a, b, i, j in zip(*_WordSets(source, output).as_characters(), *starts, strict=True)
            for kind, i1, i2, j1, j2 in Levenshtein.opcodes(a, b)
            if kind == "replace"
        )

    words = pairs.words.to_numpy(zero_copy_only=False)

    def text(ids: bytes) -> str:
        return " ".join(words[np.frombuffer(ids, np.int32)])

    least = min((count for _, count in counter.most_common(TOP_SUBSTITUTIONS)), default=0)
    rows = [(text(a), text(b), count) for (a, b), count in counter.items() if count >= least]
    rows.sort(key=lambda row: (-row[2], row))
    return pd.DataFrame(rows[:TOP_SUBSTITUTIONS], columns=["removed", "added", "count"])
