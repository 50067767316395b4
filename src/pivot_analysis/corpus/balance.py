"""Balancing classes, as a weight for each sentence so that no text is copied."""

import numpy as np

from pivot_analysis.errors import InputError

METHODS = ("down", "up", "weight", "none")


def balance_weights(labels: np.ndarray, method: str, seed: int = 0) -> np.ndarray:
    """How often each sentence counts once the classes are of equal size.

    `down` keeps a random part of each larger class. `up` keeps every sentence and draws more of
    each smaller class with replacement. `weight` gives the expected value of `down`.
    """
    if method not in METHODS:
        raise InputError(f"Unknown balancing {method!r}. Choose from: {', '.join(METHODS)}.")
    sizes = np.bincount(labels)
    if method == "none" or not len(labels):
        return np.ones(len(labels), np.float32)
    smallest, largest = sizes[sizes > 0].min(), sizes.max()
    if method == "weight":
        return (smallest / np.maximum(sizes, 1)).astype(np.float32)[labels]
    rng = np.random.default_rng(seed)
    weights = np.ones(len(labels), np.float32)
    for label in np.flatnonzero(sizes):
        rows = np.flatnonzero(labels == label)
        if method == "down" and len(rows) > smallest:
            weights[rng.choice(rows, len(rows) - smallest, replace=False)] = 0
        elif method == "up" and len(rows) < largest:
            np.add.at(weights, rng.choice(rows, largest - len(rows)), 1)
    return weights
