"""Accuracy on a user's sentences, with an interval that their copies do not narrow."""

import numpy as np

from pivot_analysis.corpus.corpus import Split
from pivot_analysis.corpus.sentences import first_copies
from pivot_analysis.stats import MISSING, Estimate, balanced_recall

_DIGITS = 6  # of a sum of shares, whose last bits depend on the order of the rows


def accuracy_of(split: Split, credit: np.ndarray, keep: np.ndarray | None = None) -> Estimate:
    """Balanced accuracy from each row's `credit`, from 0 to 1, on the rows to `keep`.

    Every row counts in the value. The copies of a sentence are one observation of greater weight
    (Kish's effective size), and the interval also covers that of the distinct sentences alone.
    """
    rows = np.arange(len(split)) if keep is None else np.flatnonzero(keep)
    if not len(rows):
        return MISSING
    first = first_copies(split.labelled_hashes()[rows])
    copies = np.bincount(first)[first]
    labels = np.unique(split.labels[rows], return_inverse=True)[1]
    sizes = np.bincount(labels)
    effective = sizes**2 / np.bincount(labels, copies)
    recall = np.bincount(labels, credit[rows]).round(_DIGITS) / sizes
    weighted = balanced_recall(recall * effective, effective)
    hits, distinct = (np.bincount(labels, n / copies).round(_DIGITS) for n in (credit[rows], 1))
    once = balanced_recall(hits, distinct)
    return Estimate(weighted.value, min(weighted.low, once.low), max(weighted.high, once.high))
