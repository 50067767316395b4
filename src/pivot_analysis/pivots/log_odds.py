"""Log-odds with an informative Dirichlet prior (Monroe, Colaresi and Quinn 2008)."""

import numpy as np

PRIOR_SIZE = 500


def log_odds_z(
    y1: np.ndarray, y2: np.ndarray, n1: np.ndarray, n2: np.ndarray, a: np.ndarray, a0: float
) -> np.ndarray:
    """z for words seen `y1` times among `n1` tokens and `y2` among `n2`, with prior counts `a`."""
    delta = np.log((y1 + a) / (n1 + a0 - y1 - a)) - np.log((y2 + a) / (n2 + a0 - y2 - a))
    return delta / np.sqrt(1 / (y1 + a) + 1 / (y2 + a))


def class_log_odds(counts: np.ndarray) -> np.ndarray:
    """z of each class against the rest, as words by classes, with the pooled counts as prior."""
    pooled, tokens = counts.sum(axis=1, keepdims=True), counts.sum(axis=0)
    prior = PRIOR_SIZE * pooled / tokens.sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        z = log_odds_z(counts, pooled - counts, tokens, tokens.sum() - tokens, prior, PRIOR_SIZE)
    return np.nan_to_num(z)
