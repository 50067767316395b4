"""Balancing classes, as a weight for each sentence so that no text is copied."""

import numpy as np


def balance_weights(labels: np.ndarray, method: str, seed: int = 0) -> np.ndarray:
    """How often each sentence counts once the classes are of equal size.

    `down` keeps a random part of each larger class. `up` keeps every sentence and draws more of
    each smaller class with replacement.
    """
    sizes = np.bincount(labels)
    smallest, largest = sizes[sizes > 0].min(), sizes.max()
    rng = np.random.default_rng(seed)
    weights = np.ones(len(labels), np.float32)
    for label in np.flatnonzero(sizes):
        rows = np.flatnonzero(labels == label)
        if method == "down" and len(rows) > smallest:
            weights[rng.choice(rows, len(rows) - smallest, replace=False)] = 0
        elif method == "up" and len(rows) < largest:
            np.add.at(weights, rng.choice(rows, largest - len(rows)), 1)
    return weights
