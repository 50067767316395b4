"""Auditing transfer outputs against the pivots of their training corpus."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.audit.chance import random_sentences
from pivot_analysis.audit.edits import UNKNOWN, Pairs, measure_edits
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import Encoder, Texts, join_words
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.errors import InputError
from pivot_analysis.pivots.classifier import classify
from pivot_analysis.pivots.counts import count_words
from pivot_analysis.pivots.fit import PivotFit, fit_pivots
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.protocol import RELEASED_MIN_COUNT, Protocol

LOWEST_THRESHOLDS = (0.5, 1)


@dataclass(frozen=True)
class Auditor:
    """A corpus and its pivots. `pivot_fit` is None if they came from a stored lexicon."""

    corpus: Corpus
    protocol: Protocol
    lexicon: Lexicon
    seed: int = 0
    pivot_fit: PivotFit | None = None

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        protocol: Protocol,
        sources: Texts = (),
        *,
        p0: float | Sequence[float] | None = None,
        f0: int | Sequence[int] | None = None,
        stop_words: Collection[str] = (),
        seed: int = 0,
    ) -> Auditor:
        """Mine the pivots, without the `sources` to be audited if the protocol holds them out.

        Pairs are cut by the corpus's tokeniser, so normalise the corpus first if they need it.
        """
        if protocol.hold_out_sources:
            corpus = corpus.without(sources)
        if protocol.audit_thresholds == "lowest":
            p0 = p0 if isinstance(p0, int | float) else LOWEST_THRESHOLDS[0]
            f0 = f0 if isinstance(f0, int) else LOWEST_THRESHOLDS[1]
        fit = fit_pivots(corpus, protocol, p0=p0, f0=f0, stop_words=stop_words, seed=seed)
        return cls(corpus, protocol, fit.lexicon, seed, fit)

    def at(self, p0: float, f0: int) -> Auditor:
        """The same auditor with the pivots of other thresholds."""
        if self.pivot_fit is None:
            raise InputError("A stored lexicon has fixed thresholds. Mine the corpus to vary them.")
        fit = self.pivot_fit.at(p0, f0)
        return replace(self, lexicon=fit.lexicon, pivot_fit=fit)

    def encode(self, pairs: pd.DataFrame, normalize: bool = False) -> Pairs:
        """Encode a table with `source`, `output` and optionally `target` or `source_class`.

        `normalize` passes both sides through the default tokeniser, whatever the corpus's is.
        """
        encoder = Encoder("default" if normalize else self.corpus.tokenizer, self.corpus.words)
        both, n = encoder.encode_chunks([pairs["source"], pairs["output"]]), len(pairs)
        source, output = both.slice(0, n), both.slice(n, 2 * n)
        return Pairs(source, output, self._targets(pairs, source), encoder.words)

    def _targets(self, pairs: pd.DataFrame, source: Sentences) -> np.ndarray:
        """Each pair's target. Where none is given, a class other than the source's."""
        classes = pa.array(self.corpus.classes, pa.string())

        def positions(column: str) -> np.ndarray:
            if column not in pairs:
                return np.full(len(pairs), -1)
            names = pa.array(pairs[column].astype("string"), from_pandas=True).cast(pa.string())
            return pc.index_in(names, value_set=classes).fill_null(-1).to_numpy()

        target = positions("target")
        if (target >= 0).all():
            return target
        pivots = replace(self.lexicon, classes=self.corpus.classes).matrix(self.corpus.words)
        origin = positions("source_class")
        origin = np.where(origin >= 0, origin, classify(source, pivots, seed=self.seed))
        shift = np.random.default_rng(self.seed).integers(1, len(classes), len(pairs))
        return np.where(target >= 0, target, (origin + shift) % len(classes))

    def is_pivot(self, words: pa.Array) -> np.ndarray:
        """For each of `words`, whether it is a pivot of any class."""
        pivots = pa.array(self.lexicon.table["word"]).cast(pa.string())
        return pc.is_in(words, value_set=pivots).to_numpy(zero_copy_only=False)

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

    def _numbers(self, n_words: int) -> np.ndarray:
        """The released code's id of each word: 0 is the mask and 1 the unknown word."""
        known = self._released_vocabulary
        numbers = np.full(n_words, UNKNOWN)
        numbers[known] = 2 + np.arange(len(known))
        if self.protocol.unknown_words == "keep":
            numbers[numbers == UNKNOWN] = 2 + np.arange(len(known), n_words)
        return numbers

    def measure(self, pairs: Pairs, mask: str | None = None) -> pd.DataFrame:
        """A row for each pair: its lengths, whether it is a `copy`, and its edits."""
        protocol, is_pivot, compared = self.protocol, self.is_pivot(pairs.words), pairs
        if protocol.unknown_words == "merge" or protocol.distance == "characters":
            numbers = self._numbers(len(pairs.words))
            is_pivot = np.bincount(numbers, is_pivot, UNKNOWN + 1) > 0
            is_pivot[UNKNOWN] = False
            compared = pairs.renumbered(numbers)
        edits = measure_edits(compared, is_pivot, mask or protocol.mask, protocol.distance)
        edits.insert(0, "source_length", pairs.source.lengths)
        edits.insert(1, "output_length", pairs.output.lengths)
        edits.insert(2, "copy", pairs.source.hashes() == pairs.output.hashes())
        return edits

    def by_chance(self, pairs: Pairs) -> Pairs:
        """The control: each output replaced by a random target-class sentence of equal length."""
        train = self.corpus.final_train()
        return replace(
            pairs, output=random_sentences(train, pairs.target, pairs.source.lengths, self.seed)
        )


def pair_texts(pairs: Pairs) -> pd.DataFrame:
    """The `source` and `output` of each pair as they were compared: tokens joined by spaces."""
    sides = {"source": pairs.source, "output": pairs.output}
    return pd.DataFrame({name: join_words(pairs.words, s).to_pandas() for name, s in sides.items()})
