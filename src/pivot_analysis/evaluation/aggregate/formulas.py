"""The three aggregates of style A, similarity B and perplexity C."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

ASPECTS = ["scaled_style", "scaled_sim", "scaled_pp"]
"""The columns that are A, B and C of the aggregates."""
PUBLISHED_T = (63.0, 71.0, 97.0, -37.0)
"""Pang and Gimpel's parameters. They belong to their classifier, vectors and language model."""

# Each pair of neighbouring knots is a ramp from 0 to 1, and f weighs the ramps.
KNOTS = {
    "style": (-25, 0, 25, 50, 75, 100, 125),
    "similarity": (-25, 0, 25, 50, 75, 100),
    "high_perplexity": (110, 90, 70, 60, 50, 40, 30),
    "low_perplexity": (10, 30),
}
N_WEIGHTS = sum(len(knots) - 1 for knots in KNOTS.values())


def g_score(a: ArrayLike, b: ArrayLike, c: ArrayLike, t: Sequence[float]) -> np.ndarray:
    """Pang's G: the cube root of [A - t1]+ [B - t2]+ min([t3 - C]+, [C - t4]+).

    Args:
        a: Style, from 0 to 100.
        b: Similarity, from 0 to 100.
        c: Perplexity.
        t: The four parameters, such as `PUBLISHED_T`.
    """
    a, b, c = (np.asarray(values, dtype=float) for values in (a, b, c))
    fluency = np.minimum(np.maximum(t[2] - c, 0), np.maximum(c - t[3], 0))
    return np.cbrt(np.maximum(a - t[0], 0) * np.maximum(b - t[1], 0) * fluency)


def j_score(acc: ArrayLike, sim: ArrayLike, fluent: ArrayLike) -> np.ndarray:
    """Krishna et al.'s J of each sentence. A system's J is the mean of these products.

    Args:
        acc: 1 where the output has the target style, else 0.
        sim: Similarity, which is clipped to the range 0 to 1.
        fluent: 1 where the output is fluent, else 0.
    """
    return np.asarray(acc) * np.clip(np.asarray(sim), 0, 1) * np.asarray(fluent)


def ramps(a: ArrayLike, b: ArrayLike, c: ArrayLike) -> np.ndarray:
    """Sentences by ramps. Each rises to 1 as its aspect improves between two knots."""
    columns = [
        np.clip((np.asarray(values, dtype=float) - start) / (end - start), 0, 1)
        for values, knots in zip((a, b, c, c), KNOTS.values(), strict=True)
        for start, end in pairwise(knots)
    ]
    return np.stack(columns, axis=-1)


def f_score(a: ArrayLike, b: ArrayLike, c: ArrayLike, weights: ArrayLike) -> np.ndarray:
    """The learned f: a product of three curves, from 0 to 1.

    A rater prefers x to y with probability f(x) / (f(x) + f(y)). No weight is negative, so more
    style or more similarity never lowers f.
    """
    return np.exp((ramps(a, b, c) - 1) @ np.asarray(weights))
