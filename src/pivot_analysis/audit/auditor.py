"""Auditing transfer outputs against the pivots of their training corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from pivot_analysis.audit.difficulty import strong_lexicon
from pivot_analysis.audit.edits import UNKNOWN, Pairs, measure_edits, word_keys
from pivot_analysis.corpus.corpus import SPLITS, Corpus, Split
from pivot_analysis.corpus.encoder import Texts
from pivot_analysis.corpus.sentences import Sentences, mixed
from pivot_analysis.errors import InputError
from pivot_analysis.pivots.counts import count_words
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.method import Method, fit_deterministic
from pivot_analysis.pivots.protocol import RELEASED_MIN_COUNT, Protocol

LOWEST_THRESHOLDS = (0.5, 1)


@dataclass(frozen=True)
class Auditor:
    """A corpus and its pivots, which were mined from it or come from a stored lexicon."""

    corpus: Corpus
    protocol: Protocol
    pivots: PivotFit | Lexicon
    seed: int = 0
    warnings: Sequence[str] = ()

    @classmethod
    def fit(cls, corpus: Corpus, method: Method, sources: Texts = ()) -> Self:
        """Mine the pivots, without the `sources` to be audited if the protocol holds them out."""
        protocol, warnings = method.protocol, list[str]()
        if protocol.hold_out_sources:
            corpus, warnings = corpus.hold_out(sources)
        if protocol.audit_thresholds == "lowest":
            p0 = method.p0 if isinstance(method.p0, int | float) else LOWEST_THRESHOLDS[0]
            f0 = method.f0 if isinstance(method.f0, int) else LOWEST_THRESHOLDS[1]
            method = replace(method, p0=p0, f0=f0)
        return cls(corpus, protocol, fit_deterministic(corpus, method), method.seed, warnings)

    def without(self, sources: Texts) -> Self:
        """The same thresholds, on training data that lacks the `sources`."""
        if not isinstance(self.pivots, PivotFit) or not self.protocol.hold_out_sources:
            return self
        info = replace(self.corpus.info, dev_from_train=False)
        whole = replace(self.corpus, train=self.corpus.final_train(), dev=Split.empty(), info=info)
        rest, warnings = whole.hold_out(sources)
        if not self.corpus.info.dev_from_train:
            rest = replace(rest, dev=self.corpus.dev)
        pivots = replace(self.pivots, corpus=rest).mined_from(rest.train)
        return replace(self, corpus=rest, pivots=pivots, warnings=[*self.warnings, *warnings])

    def at(self, p0: float, f0: int) -> Self:
        """The same auditor with the pivots of other thresholds."""
        if not isinstance(self.pivots, PivotFit):
            raise InputError("A stored lexicon has fixed thresholds. Mine the corpus to vary them.")
        return replace(self, pivots=self.pivots.at(p0, f0))

    @property
    def lexicon(self) -> Lexicon:
        """The pivots by name."""
        return self.pivots.lexicon if isinstance(self.pivots, PivotFit) else self.pivots

    @cached_property
    def strong(self) -> Lexicon:
        """The strong pivots, which decide what a hard case is."""
        return strong_lexicon(self.lexicon)

    def encode(self, pairs: pd.DataFrame, tokenized: bool = True) -> Pairs:
        """Encode a table of `source`, `output` and `target`. See `Pairs.encode`."""
        return Pairs.encode(self.corpus, pairs, tokenized)

    def is_pivot(self, words: pa.Array) -> np.ndarray:
        """For each of `words`, which extend the corpus's, whether it is a pivot of any class."""
        if isinstance(self.pivots, PivotFit):
            known = np.count_nonzero(self.pivots.pivots, axis=1) > 0
            return np.pad(known, (0, len(words) - len(known)))
        if not self.pivots.classes:
            return np.zeros(len(words), bool)
        return np.count_nonzero(self.pivots.matrix(words), axis=1) > 0

    @cached_property
    def _released_vocabulary(self) -> np.ndarray:
        """The words that the released code knows, in the order that it numbers them."""
        train, n_words = self.corpus.final_train(), len(self.corpus.words)
        counting = replace(self.protocol, count="occurrences")
        counts = count_words(train, n_words, len(self.corpus.classes), counting, self.seed)
        first = np.full(n_words, np.iinfo(np.int64).max)
        for rows, chunk in train.sentences.chunks():
            place = np.repeat(train.labels[rows].astype(np.int64) << 40, chunk.lengths)
            place += train.sentences.offsets[rows.start] + np.arange(len(place))
            np.minimum.at(first, chunk.ids, place)
        known = np.flatnonzero(counts.sampled.sum(axis=1) >= RELEASED_MIN_COUNT)
        return known[np.argsort(first[known])]

    def _released_ids(self, n_words: int) -> np.ndarray:
        """The released code's id of each word: 0 is the mask and 1 the unknown word."""
        known = self._released_vocabulary
        numbers = np.full(n_words, UNKNOWN)
        numbers[known] = 2 + np.arange(len(known))
        if self.protocol.unknown_words == "keep":
            numbers[numbers == UNKNOWN] = 2 + np.arange(len(known), n_words)
        return numbers

    @property
    def renumbers(self) -> bool:
        """Whether pairs are compared by the released code's ids, and not by their words."""
        return self.protocol.unknown_words == "merge" or self.protocol.distance == "characters"

    def measure(self, pairs: Pairs, mask: str | None = None) -> pd.DataFrame:
        """A row for each pair: its lengths, whether it is a `copy`, and its edits."""
        protocol, is_pivot, compared = self.protocol, self.is_pivot(pairs.words), pairs
        if self.renumbers:
            numbers = self._released_ids(len(pairs.words))
            is_pivot = np.bincount(numbers, is_pivot, UNKNOWN + 1) > 0
            is_pivot[UNKNOWN] = False
            compared = pairs.renumbered(numbers)
        edits = measure_edits(compared, is_pivot, mask or protocol.mask, protocol.distance)
        if not self.corpus.classes:
            edits["modified_pivots"] = np.nan
        edits.insert(0, "source_length", pairs.source.lengths)
        edits.insert(1, "output_length", pairs.output.lengths)
        edits.insert(2, "copy", pairs.source.hashes() == pairs.output.hashes())
        return edits

    def by_chance(self, pairs: Pairs) -> Pairs:
        """The control: each output replaced by a random target-class sentence of equal length.

        Draws go by source, so neither the seed nor the order or repeats of the rows move any.
        """
        order = np.unique(pairs.source_keys, return_inverse=True)[1]
        draws = mixed(order) / 2.0**64
        train = self.corpus.final_train()
        output = random_sentences(train, pairs.target, pairs.source.lengths, draws)
        return replace(pairs, output=output)


def audited_form(corpus: Corpus, protocol: Protocol) -> Corpus:
    """A user's corpus in `canonical` form, with the splits that were cut from train back in it.

    The released code's measure numbers words as they first occur, so it needs their order.
    """
    if not corpus.info.is_own or protocol.distance != "words":
        return corpus
    cut = [corpus.splits[name] for name in corpus.info.cut]
    dev, test = (Split.empty() if n in corpus.info.cut else corpus.splits[n] for n in SPLITS[1:])
    info = replace(corpus.info, cut=(), dev_from_train=False)
    train = Split.concat([corpus.train, *cut])
    return canonical(replace(corpus, train=train, dev=dev, test=test, info=info))


def random_sentences(
    train: Split, targets: np.ndarray, lengths: np.ndarray, draws: np.ndarray
) -> Sentences:
    """For each target class and length, a random training sentence of that class and length.

    Where the class has no sentence of that length, it is one of the nearest length. `draws` are
    uniform random numbers, one for each sentence.
    """
    chosen, available = np.zeros(len(targets), np.int64), train.sentences.lengths
    for label in np.unique(targets):
        rows = np.flatnonzero(train.labels == label)
        rows = rows[np.argsort(available[rows], kind="stable")]
        sizes, starts, counts = np.unique(available[rows], return_index=True, return_counts=True)
        asked = targets == label
        nearest = np.searchsorted((sizes[:-1] + sizes[1:]) / 2, lengths[asked])
        chosen[asked] = rows[starts[nearest] + (draws[asked] * counts[nearest]).astype(np.int64)]
    return train.sentences.take(chosen)


def canonical(corpus: Corpus) -> Corpus:
    """The corpus with sentences in the order of their keys, and words as they then first occur.

    Neither the order of its rows nor that of its vocabulary shows in the result.
    """
    splits = []
    for split in corpus.splits.values():
        keys = word_keys(split.sentences, corpus.words) if split.own_keys is None else split.keys
        splits.append(replace(split, own_keys=keys).take(np.lexsort((split.labels, keys))))
    ids = [split.sentences.ids for split in splits]
    order = pd.unique(np.concatenate([*map(pd.unique, ids), np.arange(len(corpus.words))]))
    ranks = np.argsort(order).astype(np.int32)
    for split in splits:
        split.sentences.ids = ranks[split.sentences.ids]
    train, dev, test = splits
    words, info = corpus.words.take(order), replace(corpus.info, dev_rows=())
    return replace(corpus, words=words, train=train, dev=dev, test=test, info=info)
