"""Pivot analysis of one corpus: count, choose the thresholds on dev, discover and classify."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
import pandas as pd

from pivot_analysis import stats
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.sentences import first_copies, mixed
from pivot_analysis.errors import InputError
from pivot_analysis.pivots import algorithms
from pivot_analysis.pivots.algorithms import BINS
from pivot_analysis.pivots.counts import Counts, count_words
from pivot_analysis.pivots.grid import F0_VALUES, best_thresholds, default_p0_values, search_grid
from pivot_analysis.pivots.lexicon import Lexicon, lexicon_table, significant_words
from pivot_analysis.pivots.protocol import Protocol
from pivot_analysis.stats import Estimate

_DIGITS = 6  # of a sum of shares, whose last bits depend on the order of the rows


@dataclass(frozen=True)
class PivotFit:
    """The pivots of a corpus at (p0, f0). `at` changes them without counting again."""

    corpus: Corpus
    protocol: Protocol
    p0: float
    f0: int
    seed: int
    grid: pd.DataFrame
    counts: Counts
    """Of `corpus.final_train()`."""
    tuning_counts: Counts
    """Of `corpus.train`, which never holds the dev sentences."""
    is_stop_word: np.ndarray

    def at(self, p0: float, f0: int) -> Self:
        """The same count at other thresholds."""
        return replace(self, p0=p0, f0=f0)

    @cached_property
    def frequency(self) -> np.ndarray:
        """Each word's frequency, as it is compared with f0."""
        return algorithms.word_frequency(self.counts, self.protocol, self.is_stop_word)

    @cached_property
    def pivots(self) -> np.ndarray:
        """Ω, as a words-by-classes mask."""
        return algorithms.discover_pivots(self.counts.precision, self.frequency, self.p0, self.f0)

    @property
    def tuning_pivots(self) -> np.ndarray:
        """Ω from `tuning_counts`, for classifying dev."""
        refitted = self.tuning_counts is not self.counts
        return replace(self, counts=self.tuning_counts).pivots if refitted else self.pivots

    @cached_property
    def lexicon(self) -> Lexicon:
        """The pivots by name, with their intervals and tests."""
        corpus, table = self.corpus, self._table(self.pivots)
        meta: dict[str, object] = {
            "protocol": self.protocol.name,
            "settings": self.protocol.settings,
            "seed": self.seed,
            "ngrams": corpus.info.ngrams,
            **{k: v for k in ("dataset", "edition", "kind") if (v := getattr(corpus.info, k))},
        }
        return Lexicon(table, corpus.classes, self.p0, self.f0, corpus.tokenizer, meta)

    def _table(self, pivots: np.ndarray) -> pd.DataFrame:
        balanced = self.protocol.balance != "none"
        return lexicon_table(self.corpus.words, self.corpus.classes, self.counts, pivots, balanced)

    def listed_words(self) -> pd.DataFrame:
        """The list for people: the lexicon, and the significant words that tuning left out of it.

        Significant words lead within each class. `in_lexicon` marks those that vote.
        """
        p0 = 0 if self.grid["p0"].nunique() > 1 else self.p0
        f0 = 0 if self.grid["f0"].nunique() > 1 else self.f0
        left_out = algorithms.discover_pivots(self.counts.precision, self.frequency, p0, f0)
        left_out &= significant_words(self.counts.distinct) & ~self.pivots
        more = self._table(left_out).assign(in_lexicon=False)
        table = pd.concat([self.lexicon.table.assign(in_lexicon=True), more])
        position = pd.Index(self.corpus.classes).get_indexer(table["class"])
        order = np.lexsort((-table["low"].round(12), ~table["significant"], position))
        return table.iloc[order].reset_index(drop=True)

    def predict(self, split: str) -> np.ndarray:
        """Predictions for a split of the corpus. Those for dev never come from a fit on dev."""
        pivots = self.tuning_pivots if split == "dev" else self.pivots
        sentences = self.corpus.splits[split].sentences
        return algorithms.classify(sentences, pivots, self.protocol.tie, self.seed)

    def credit(self, split: str) -> np.ndarray:
        """How far each sentence of a split is classified rightly, from 0 to 1."""
        pivots = self.tuning_pivots if split == "dev" else self.pivots
        rows, tie = self.corpus.splits[split], tie_rule(self.corpus, self.protocol)
        votes = algorithms.count_votes(rows.sentences, pivots)
        return algorithms.credit(votes, rows.labels, tie, self.seed)

    def accuracy(self, split: str = "test") -> Estimate:
        """Balanced accuracy on a split of the corpus."""
        rows = self.corpus.splits[split]
        if self.corpus.info.is_own:
            return accuracy_of(rows, self.credit(split))
        return stats.balanced_accuracy(rows.labels, self.predict(split))

    def histogram(self, sample: np.ndarray | None = None) -> pd.DataFrame:
        """Algorithm 3, with a row for each `class` and `bin`: `recall`, `low` and `high`.

        `sample` lists the training rows to recall, if not all.
        """
        counts = self.counts
        frequency = self.frequency
        sizes = counts.sizes[:, None]
        if self.corpus.info.is_own and self.protocol.count == "sentences":
            # A word that is only in copies of one sentence has been seen once.
            frequency = np.minimum(frequency, counts.distinct.observed.sum(axis=1))
            sizes = counts.distinct.sizes[:, None]
        train = counts.train
        weights = counts.weights
        if sample is not None:
            train = train.take(sample)
            weights = None if weights is None else weights[sample]
        recall = algorithms.precision_recall_histogram(
            train, counts.precision, frequency, self.protocol, weights
        )
        low, high = stats.wilson_interval(recall * sizes, sizes)
        bars = pd.DataFrame(product(self.corpus.classes, BINS), columns=["class", "bin"])
        return bars.assign(recall=recall.ravel(), low=low.ravel(), high=high.ravel())

    def mined_from(self, train: Split) -> Self:
        """The same thresholds on other training sentences."""
        counts = _count(self.corpus, train, self.protocol, self.seed)
        return replace(self, counts=counts, tuning_counts=counts)

    def shuffled(self) -> Self:
        """The control: the same thresholds after the training labels have been shuffled."""
        train = self.counts.train
        if train.own_keys is None:
            labels = np.random.default_rng([self.seed, 1]).permutation(train.labels)
            repeats, firsts = self.counts.repeats  # copies share a label, as in the real data
            labels[repeats] = labels[firsts]
        else:  # drawn by each sentence's key, in the classes' proportions
            edges = np.cumsum(np.bincount(train.labels))[:-1] / len(train)
            labels = np.searchsorted(edges, mixed(train.keys, 1) / 2.0**64).astype(np.int16)
        shuffled = Split(train.sentences, labels, train.own_keys)
        shuffled.hashes = train.hashes
        return self.mined_from(shuffled)


def tie_rule(corpus: Corpus, protocol: Protocol) -> str:
    """In a user's corpus, a random tie counts as its expected value, so that no seed enters."""
    return "share" if corpus.info.is_own and protocol.tie == "random" else protocol.tie


def _count(corpus: Corpus, train: Split, protocol: Protocol, seed: int) -> Counts:
    return count_words(train, len(corpus.words), len(corpus.classes), protocol, seed)


def candidates(
    corpus: Corpus, p0s: float | Sequence[float] | None, f0s: int | Sequence[int] | None
) -> tuple[Sequence[float], Sequence[int]]:
    """The values of p0 and f0 to choose from, once they and the corpus have been checked."""
    p0_values = default_p0_values(len(corpus.classes)) if p0s is None else np.ravel(p0s).tolist()
    f0_values = F0_VALUES if f0s is None else np.ravel(f0s).tolist()
    for p0 in p0_values:
        if not 0 <= p0 < 1:
            raise InputError(f"p0 is a precision from 0 up to but not including 1, not {p0}.")
    for f0 in f0_values:
        if not (math.isfinite(f0) and f0 >= 0 and f0 == int(f0)):
            raise InputError(f"f0 is a whole number from 0 up, not {f0}.")
    if len(corpus.classes) < 2:
        raise InputError(f"Pivots need two classes or more, and there is only {corpus.classes}.")
    sizes = np.bincount(corpus.train.labels, minlength=len(corpus.classes))
    if not sizes.all():
        raise InputError(f"The class {corpus.classes[int(sizes.argmin())]!r} has no training rows.")
    return p0_values, f0_values


def fit_pivots(
    corpus: Corpus,
    protocol: Protocol,
    p0: float | Sequence[float] | None = None,
    f0: int | Sequence[int] | None = None,
    stop_words: Collection[str] = (),
    seed: int = 0,
) -> PivotFit:
    """Mine pivots. `p0` and `f0` are each a value, candidates to choose from on dev, or None.

    `stop_words` count only if the protocol drops stop words. The test split is never read.
    """
    p0_values, f0_values = candidates(corpus, p0, f0)
    if not len(corpus.dev) and len(p0_values) * len(f0_values) > 1:
        raise InputError("There are no dev sentences to choose p0 and f0 on. Give both values.")
    is_stop_word = corpus.word_mask(stop_words)
    tuning = _count(corpus, corpus.train, protocol, seed)
    frequency = algorithms.word_frequency(tuning, protocol, is_stop_word)
    tie = tie_rule(corpus, protocol)
    grid = search_grid(corpus.dev, tuning.precision, frequency, p0_values, f0_values, tie, seed)
    refit = corpus.info.dev_from_train
    counts = _count(corpus, corpus.final_train(), protocol, seed) if refit else tuning
    chosen = best_thresholds(grid)
    return PivotFit(corpus, protocol, *chosen, seed, grid, counts, tuning, is_stop_word)


def accuracy_of(split: Split, credit: np.ndarray, keep: np.ndarray | None = None) -> Estimate:
    """Balanced accuracy from each row's `credit`, from 0 to 1, on the rows to `keep`.

    Every row counts in the value. The copies of a sentence are one observation of greater weight
    (Kish's effective size), and the interval also covers that of the distinct sentences alone.
    """
    rows = np.arange(len(split)) if keep is None else np.flatnonzero(keep)
    if not len(rows):
        return stats.MISSING
    first = first_copies(split.labelled_hashes()[rows])
    copies = np.bincount(first)[first]
    labels = np.unique(split.labels[rows], return_inverse=True)[1]
    sizes = np.bincount(labels)
    effective = sizes**2 / np.bincount(labels, copies)
    recall = np.bincount(labels, credit[rows]).round(_DIGITS) / sizes
    weighted = stats.balanced_recall(recall * effective, effective)
    hits, distinct = (np.bincount(labels, n / copies).round(_DIGITS) for n in (credit[rows], 1))
    once = stats.balanced_recall(hits, distinct)
    return Estimate(weighted.value, min(weighted.low, once.low), max(weighted.high, once.high))
