"""The chance level of an audit: outputs that have nothing to do with their sources."""

import numpy as np

from pivot_analysis.corpus.corpus import Split
from pivot_analysis.corpus.sentences import Sentences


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
