"""How pivots are mined: a protocol with its thresholds, stop words and seed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.pivots.fit import PivotFit, fit_pivots
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.protocol import PROTOCOLS, Protocol
from pivot_analysis.signature import Signature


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
        return fit_pivots(
            corpus,
            self.protocol,
            p0=self.p0,
            f0=self.f0,
            stop_words=self.stop_words,
            seed=self.seed,
        )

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
