"""Class weights and class-balanced samples."""

from collections.abc import Sequence

import numpy as np

from pivot_analysis.corpus.corpus import Split
from pivot_analysis.errors import InputError


def class_weights(labels: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """A loss weight for each class, such that classes count alike and sentences average 1."""
    if len(classes) < 2:
        raise InputError(f"A classifier needs two or more classes, and there is {len(classes)}.")
    sizes = np.bincount(labels, minlength=len(classes))
    if not sizes.all():
        raise InputError(f"The class {classes[int(sizes.argmin())]!r} has no training sentences.")
    return len(labels) / (len(classes) * sizes)


def rows_by_class(labels: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The rows of each class that occurs, in random order."""
    present = np.flatnonzero(np.bincount(labels))
    return [rng.permutation(np.flatnonzero(labels == label)) for label in present]


def capped_rows(labels: np.ndarray, cap: int, seed: int) -> np.ndarray:
    """All rows if there are at most `cap`; else a sample with at most an equal share per class."""
    if len(labels) <= cap:
        return np.arange(len(labels))
    groups = rows_by_class(labels, np.random.default_rng(seed))
    return np.sort(np.concatenate([rows[: cap // len(groups)] for rows in groups]))


def capped(split: Split, cap: int, seed: int) -> Split:
    """The sentences of `capped_rows`. A split that is small enough is not copied."""
    if len(split) <= cap:
        return split
    if split.own_keys is None:
        return split.take(capped_rows(split.labels, cap, seed))
    order = np.lexsort((split.labels, split.own_keys))  # The order of a user's rows plays no part.
    return split.take(order[capped_rows(split.labels[order], cap, seed)])
