"""The test accuracy of some of a fit's pivots, and when a user's test split cannot give one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.health import Health, is_unsegmented
from pivot_analysis.pivots.accuracy import accuracy_of
from pivot_analysis.pivots.algorithms import count_votes, credit, outcomes
from pivot_analysis.pivots.fit import PivotFit, tie_rule
from pivot_analysis.pivots.roles import ROLES
from pivot_analysis.stats import balanced_mean


def reasons_to_withhold(corpus: Corpus, health: Health) -> Iterator[str]:
    """Why accuracy on a user's corpus would mislead, and what to do about it."""
    if is_unsegmented(corpus):
        yield "whole phrases count as words. Put spaces between the words"
    if "test" in corpus.info.cut and health.overlap["test_in_train"]:
        yield "too few sentences differ to hold any out. Add distinct sentences to each class"
    if len(np.unique(corpus.test.labels)) < 2:
        yield "the test split has only one class. Add the others, or leave the split out"


def role_accuracy(fit: PivotFit, pivots: pd.DataFrame) -> dict[str, dict[str, float]]:
    """The test accuracy of each role's `pivots` alone. A role without any has none."""
    everything = np.ones(len(fit.corpus.test), bool)
    voters = pivots[pivots["in_lexicon"]]
    found: dict[str, dict[str, float]] = {}
    for role in ROLES:
        own = voters[voters["role"] == role]
        if len(own):
            mask = replace(fit.lexicon, table=own).matrix(fit.corpus.words)
            (found[role],) = scores_on_test(fit, mask, everything)
        else:
            found[role] = {"rows": len(everything), "pivots": 0}
    return found


def scores_on_test(
    fit: PivotFit, pivots: np.ndarray, *subsets: np.ndarray
) -> Iterator[dict[str, float]]:
    """How a mask of `pivots` classifies each of some subsets of the test split."""
    test = fit.corpus.test
    votes = count_votes(test.sentences, pivots)
    earned = credit(votes, test.labels, tie_rule(fit.corpus, fit.protocol), fit.seed)
    found = outcomes(votes, test.labels)
    for keep in subsets:
        estimate = accuracy_of(test, earned, keep)
        yield {
            "rows": int(keep.sum()),
            "accuracy": estimate.value,
            "low": estimate.low,
            "high": estimate.high,
            **{name: balanced_mean(mask[keep], test.labels[keep]) for name, mask in found.items()},
            "pivots": int(pivots.sum()),
        }
