"""Algorithm 2: the pivot classifier."""

import numpy as np
from scipy import sparse

from pivot_analysis.corpus.sentences import Sentences


def count_votes(sentences: Sentences, pivots: np.ndarray) -> np.ndarray:
    """s_y = |s ∩ Ω_y| for each sentence s and class y, as sentences by classes."""
    omega = sparse.csr_array(pivots, dtype=np.float32)
    votes = np.empty((len(sentences), pivots.shape[1]), np.int32)
    for rows, product in sentences.map_chunks(lambda rows, s: (rows, s.bag(len(pivots)) @ omega)):
        votes[rows] = product.toarray()
    return votes


def tie_draws(n: int, tie: str, seed: int = 0) -> np.ndarray:
    """For each sentence, a number in [0, 1) that picks among the classes that tie."""
    if tie == "last":
        return np.full(n, 1 - 1e-6)
    # A stream of its own, so that it shares nothing with the draws that split or balance.
    return np.random.default_rng([seed, 2]).random(n)


def winners(votes: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The argmax over the first axis, the classes. The last axis is the sentences."""
    top = votes == votes.max(axis=0)
    remaining = (draws * top.sum(axis=0, dtype=np.int16)).astype(np.int16)
    winner = np.zeros(remaining.shape, np.int16)
    for tied in top[:-1]:
        remaining -= tied
        winner += remaining >= 0
    return winner


def classify(
    sentences: Sentences, pivots: np.ndarray, tie: str = "random", seed: int = 0
) -> np.ndarray:
    """y(s) = argmax_y |s ∩ Ω_y| for each sentence s."""
    votes = count_votes(sentences, pivots)
    return winners(votes.T, tie_draws(len(sentences), tie, seed))


def outcomes(votes: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Masks of the sentences whose class wins the vote alone, ties for first, or loses."""
    top = votes == votes.max(axis=1, keepdims=True)
    leads, alone = top[np.arange(len(labels)), labels], top.sum(axis=1) == 1
    return {"right": leads & alone, "tied": leads & ~alone, "wrong": ~leads}
