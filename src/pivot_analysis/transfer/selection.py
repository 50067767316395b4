"""Scoring rewrites with an independent judge, choosing a checkpoint, and flagging failed runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU

from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.stats import wilson_interval


class Scores(NamedTuple):
    """Shares run from 0 to 1, and BLEU from 0 to 100."""

    success: float
    success_low: float
    success_high: float
    bleu: float
    copy_rate: float
    distinct: float  # distinct rewrites for each distinct source
    copying_success: float  # the success of the unchanged sources


class Scorer:
    """Scores rewrites of one set of tokenised sources. An empty rewrite never succeeds."""

    def __init__(self, judge: Judge, sources: Sequence[str], targets: np.ndarray) -> None:
        self.judge, self.sources, self.targets = judge, sources, targets
        self.bleu = BLEU(tokenize="none", force=True, effective_order=True, references=[sources])
        self.copying_success = float(self.hits(sources).mean())

    def hits(self, outputs: Sequence[str]) -> np.ndarray:
        written = np.array([bool(output) for output in outputs])
        return written & (self.judge.probabilities(outputs).argmax(axis=1) == self.targets)

    def score(self, outputs: Sequence[str]) -> Scores:
        hits = self.hits(outputs)
        low, high = wilson_interval(hits.sum(), np.asarray(len(hits)))
        return Scores(
            success=float(hits.mean()),
            success_low=float(low),
            success_high=float(high),
            bleu=self.bleu.corpus_score(outputs, None).score,
            copy_rate=float(np.mean([a == b for a, b in zip(self.sources, outputs, strict=True)])),
            distinct=len(set(outputs)) / len(set(self.sources)),
            copying_success=self.copying_success,
        )


def choose(candidates: Sequence[Scores], min_success: float) -> int:
    """The position of the highest BLEU among those that reach `min_success`.

    If none does, it is that of the highest product of success and BLEU. A collapsed checkpoint
    can satisfy the judge with one sentence, so it is chosen only when all have collapsed.
    """

    def rank(position: int) -> tuple[bool, bool, float]:
        scores = candidates[position]
        enough = scores.success >= min_success
        merit = scores.bleu if enough else scores.bleu * scores.success
        return "collapsed" not in failures(scores), enough, merit

    return max(range(len(candidates)), key=rank)


def failures(scores: Scores) -> list[str]:
    """Which of the `FLAGS` for copying and collapse apply to these scores."""
    found = {
        "copies": scores.bleu >= 80 and scores.success < scores.copying_success + 0.1,
        "collapsed": scores.bleu < 2 or scores.distinct < 0.2,
    }
    return [name for name, holds in found.items() if holds]
