"""Example sentences for Figure 2 and the report."""

import numpy as np
import pandas as pd

from pivot_analysis.pivots.classifier import count_votes, outcomes
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.pivots.lexicon import pivot_marks

PER_CASE = 6
LEGIBLE_LENGTH = (5, 14)
COLUMNS = ["class", "case", "text", "marks"]


def sentence_examples(fit: PivotFit) -> pd.DataFrame:
    """A seeded random draw of distinct test sentences of each class, legible lengths first.

    The `case` is `pivots` if they vote for the right class, `none` if there are none,
    `conflicting` if they tie and `misleading` if they vote for another class.
    """
    corpus, test = fit.corpus, fit.corpus.test
    if corpus.info.offensive or not len(test):
        return pd.DataFrame(columns=COLUMNS)
    votes = count_votes(test.sentences, fit.pivots)
    outcome, no_votes = outcomes(votes, test.labels), votes.sum(axis=1) == 0
    cases = {
        "pivots": outcome["right"],
        "none": no_votes,
        "conflicting": outcome["tied"] & ~no_votes,
        "misleading": outcome["wrong"],
    }
    distinct = np.sort(np.unique(test.sentences.hashes(), return_index=True)[1])
    order = np.random.default_rng(fit.seed).permutation(distinct)
    lengths = test.sentences.lengths[order]
    illegible = (lengths < LEGIBLE_LENGTH[0]) | (lengths > LEGIBLE_LENGTH[1])
    order = order[np.argsort(illegible, kind="stable")]
    rows = []
    for label, name in enumerate(corpus.classes):
        for case, mask in cases.items():
            drawn = order[(mask & (test.labels == label))[order]][:PER_CASE]
            rows += [(name, case, text) for text in corpus.decode(test.sentences.take(drawn))]
    table = pd.DataFrame(rows, columns=COLUMNS[:3])
    return table.assign(marks=pivot_marks(table["text"], fit.lexicon))


def strong_pivots(fit: PivotFit, per_class: int = 10) -> pd.DataFrame:
    """Each class's pivots with the highest lower bound on their precision."""
    table = fit.lexicon.table.groupby("class", sort=False).head(per_class)
    return table.iloc[:0] if fit.corpus.info.offensive else table
