"""How pivots are mined: a protocol with its thresholds, stop words and seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.splits import split_folds
from pivot_analysis.pivots.algorithms import word_frequency
from pivot_analysis.pivots.counts import Counts
from pivot_analysis.pivots.fit import PivotFit, candidates, fit_pivots
from pivot_analysis.pivots.grid import best_thresholds, search_grid
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.protocol import PROTOCOLS, Protocol
from pivot_analysis.signature import Signature

FOLDS = 10
#: Cross-validation stops once it has classified this many sentences.
ENOUGH_SENTENCES = 50_000


@dataclass(frozen=True)
class Method:
    """`p0` and `f0` are each a value, candidates to choose from on dev, or None for the grid."""

    protocol: Protocol = field(default_factory=Protocol)
    p0: float | Sequence[float] | None = None
    f0: int | Sequence[int] | None = None
    stop_words: frozenset[str] = field(default=frozenset(), metadata={"signature": "stop"})
    seed: int = 0
    stop_list: str = field(default="", metadata={"signature": False})
    """What a signature calls the stop words, if they have a name."""

    def with_settings(self, **settings: Any) -> Self:
        """The same method with single settings of its protocol changed."""
        return replace(self, protocol=replace(self.protocol, **settings))

    def fit(self, corpus: Corpus) -> PivotFit:
        """Mine the pivots of `corpus`."""
        return fit_pivots(corpus, self.protocol, self.p0, self.f0, self.stop_words, self.seed)

    def signature(self, lexicon: Lexicon, /, tuned: bool, **more: object) -> Signature:
        """The signature of a result that rests on `lexicon`, with its thresholds."""
        protocol, defaults = self.protocol, PROTOCOLS[self.protocol.name].settings
        changed = {key: value for key, value in protocol.settings.items() if value != defaults[key]}
        changed.pop("drop_stop_words", None)
        return Signature.of(
            self,
            protocol=protocol.name,
            p0=lexicon.p0,
            f0=lexicon.f0,
            stop=(self.stop_list or self.stop_words) if protocol.drop_stop_words else None,
            **{"balance": protocol.balance} | changed,
            tok=lexicon.tokenizer,
            tuned="dev" if tuned else "no",
            **more,
        )


def fit_deterministic(corpus: Corpus, method: Method) -> PivotFit:
    """Mine at the thresholds that classify dev best, or without dev, by cross-validation.

    Nothing is drawn. Dev accuracy is nearly flat over much of the grid, and an audit's pivot share
    is not. A random split or tie would move the choice, and the share far outside its interval.
    """
    p0s, f0s = candidates(corpus, method.p0, method.f0)
    fit = replace(method, p0=p0s[0], f0=f0s[0]).fit(corpus)
    if len(p0s) * len(f0s) == 1:
        return fit
    tie = "share" if method.protocol.tie == "random" else method.protocol.tie
    grids, sizes = [], []
    for counts, held_out in _validation_sets(fit):
        frequency = word_frequency(counts, method.protocol, fit.is_stop_word)
        grids.append(search_grid(held_out, counts.precision, frequency, p0s, f0s, tie))
        sizes.append(len(held_out))
        if sum(sizes) >= ENOUGH_SENTENCES:
            break
    accuracy = np.average([grid["dev_accuracy"] for grid in grids], axis=0, weights=sizes)
    grid = grids[0].assign(dev_accuracy=accuracy)
    return replace(fit.at(*best_thresholds(grid)), grid=grid)


def _validation_sets(fit: PivotFit) -> Iterator[tuple[Counts, Split]]:
    """Word counts, each with sentences that they do not include."""
    train, dev = fit.corpus.train, fit.corpus.dev
    if len(dev):
        yield fit.tuning_counts, dev
        return
    folds = split_folds(train, FOLDS)
    for fold in np.unique(folds):
        yield fit.mined_from(train.take(folds != fold)).counts, train.take(folds == fold)
