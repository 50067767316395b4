"""Algorithm 1: pivot words discovery."""

import numpy as np

from pivot_analysis.pivots.counts import Counts
from pivot_analysis.pivots.protocol import Protocol


def word_frequency(counts: Counts, protocol: Protocol, is_stop_word: np.ndarray) -> np.ndarray:
    """The frequency that is compared with f0. It is 0 for words that may not be pivots."""
    frequency = counts.frequency(protocol.frequency_test)
    return np.where(is_stop_word, 0, frequency) if protocol.drop_stop_words else frequency


def discover_pivots(precision: np.ndarray, frequency: np.ndarray, p0: float, f0: int) -> np.ndarray:
    """Ω as a words-by-classes mask: x is a pivot of y if its frequency > f0 and p(x, y) > p0."""
    return (frequency > f0)[:, None] & (precision > p0)
