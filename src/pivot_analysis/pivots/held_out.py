"""Accuracy on held-out text: of each role's pivots, and of classifiers on each kind of example."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from pivot_analysis import stats
from pivot_analysis.corpus.corpus import NO_PREDICTION, Corpus, Split
from pivot_analysis.corpus.health import Health, is_unsegmented
from pivot_analysis.pivots.algorithms import count_votes, credit, outcomes
from pivot_analysis.pivots.examples import KINDS
from pivot_analysis.pivots.fit import PivotFit, accuracy_of, tie_rule
from pivot_analysis.pivots.roles import ROLES
from pivot_analysis.stats import Difference

_SCORES = ["classifier", "kind", "rows", "accuracy", "low", "high", "balanced_accuracy"]
_TESTS = ["a", "b", "kind", "rows", "difference", "low", "high", "p"]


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
            **{
                name: stats.balanced_mean(mask[keep], test.labels[keep])
                for name, mask in found.items()
            },
            "pivots": int(pivots.sum()),
        }


class KindScores(NamedTuple):
    """Each classifier's accuracy on each kind and on `all`, and the paired tests between them."""

    scores: pd.DataFrame
    comparisons: pd.DataFrame


def score_by_kind(
    rows: Split, kinds: np.ndarray, predictions: Mapping[str, np.ndarray]
) -> KindScores:
    """Score the rows that have a prediction, given each one's position in `KINDS`."""
    subsets = {kind: kinds == i for i, kind in enumerate(KINDS)} | {"all": kinds >= 0}
    hits = {name: (each == rows.labels).astype(float) for name, each in predictions.items()}
    known = {name: each != NO_PREDICTION for name, each in predictions.items()}
    unlabelled = replace(rows, labels=np.zeros_like(rows.labels))
    scores = []
    for name in predictions:
        for kind, subset in subsets.items():
            keep = subset & known[name]
            balanced = accuracy_of(rows, hits[name], keep).value
            share = accuracy_of(unlabelled, hits[name], keep)
            scores.append((name, kind, int(keep.sum()), *share, balanced))
    tests = []
    for a, b in combinations(predictions, 2):
        for kind, subset in subsets.items():
            keep = subset & known[a] & known[b]
            if keep.any():
                difference = _difference(rows.keys[keep], hits[a][keep], hits[b][keep])
                tests.append((a, b, kind, int(keep.sum()), *difference))
    comparisons = pd.DataFrame(tests, columns=_TESTS)
    comparisons["p"] = comparisons.groupby("kind")["p"].transform(
        lambda p: stats.holm(p.to_numpy())
    )
    return KindScores(pd.DataFrame(scores, columns=_SCORES), comparisons)


def _difference(keys: np.ndarray, a: np.ndarray, b: np.ndarray) -> Difference:
    """The paired test of two accuracies, in which the copies of a sentence move together."""
    *sides, sizes = stats.group_sums(keys, a, b, np.ones(len(keys)))
    first, second = (np.column_stack([side, sizes]) for side in sides)
    test = stats.paired_tests(first, second, lambda sums: sums[:, :1] / sums[:, 1:])[0]
    # Resampling fails where the two seldom differ, so Wilson's intervals of their wins widen it.
    wins = np.array([np.mean(a > b), np.mean(a < b)])
    low, high = stats.wilson_interval(wins * len(sizes), np.asarray(len(sizes)))
    return test._replace(
        low=min(test.low, test.value - np.hypot(wins[0] - low[0], high[1] - wins[1])),
        high=max(test.high, test.value + np.hypot(high[0] - wins[0], wins[1] - low[1])),
    )
