"""Classifier accuracies with their intervals, and paired tests between the classifiers."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.health import Health
from pivot_analysis.pivots.fit import PivotFit, accuracy_of
from pivot_analysis.stats import balanced_accuracy, holm, paired_accuracy_test

# The released code's default thresholds, reported beside the tuned ones.
DEFAULT_THRESHOLDS = (0.7, 1)
UNTUNED = "pivot (p0=0.7, f0=1)"

# (system, protocol) -> split -> a predicted class for each sentence
Predictions = Mapping[tuple[str, str], Mapping[str, np.ndarray]]


def by_split(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """A stored table of predictions, as an entry of `Predictions`."""
    return {s: table.loc[table["split"] == s, "prediction"].to_numpy() for s in ("dev", "test")}


def accuracy_table(
    corpus: Corpus,
    predictions: Predictions,
    fits: Mapping[tuple[str, str], PivotFit],
    health: Health,
) -> pd.DataFrame:
    """Balanced accuracy on `all` sentences of dev and test, and on the `unseen` ones alone.

    In a user's corpus, copies and the ties of the pivot `fits` count as they do in `analyze`.
    """
    rows = []
    for (system, protocol), by_split in predictions.items():
        for split, predicted in by_split.items():
            labels = corpus.splits[split].labels
            subsets = {"all": np.ones(len(labels), bool), "unseen": health.unseen[split]}
            fit = fits.get((system, protocol))
            for subset, keep in subsets.items():
                if corpus.info.is_own:
                    credit = fit.credit(split) if fit else predicted == labels
                    estimate = accuracy_of(corpus.splits[split], credit, keep)
                else:
                    estimate = balanced_accuracy(labels[keep], predicted[keep])
                keys = {"system": system, "protocol": protocol, "split": split, "subset": subset}
                rows.append({**keys, "sentences": int(keep.sum()), **estimate._asdict()})
    return pd.DataFrame(rows)


def paired_tests(corpus: Corpus, predictions: Predictions, seed: int) -> pd.DataFrame:
    """Test accuracy of `a` minus `b` for every two classifiers. `p_holm` corrects for all."""
    named = {" ".join(filter(None, key)): splits["test"] for key, splits in predictions.items()}
    labels = corpus.test.labels
    table = pd.DataFrame(
        {"a": a, "b": b, **paired_accuracy_test(labels, named[a], named[b], seed)._asdict()}
        for a, b in combinations(named, 2)
    )
    return table.assign(p_holm=holm(table["p"].to_numpy()))
