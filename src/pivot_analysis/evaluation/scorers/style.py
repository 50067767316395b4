"""Style: accuracy and intensity from the judge, and a graded score from a panel of classifiers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import regex
from scipy import optimize, special

from pivot_analysis.classifiers.classes import class_weights

TEMPERATURE = 3.0
"""Raters see degrees of style where a calibrated classifier sees near certainty."""
_PROBE_PENALTY = 0.1
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_SENTENCE_END = regex.compile(r"[.!?;]+\s+(?=\p{L}{2}|[AIai]\s)")
_LEAST_EXPLAINED = 0.03
"""A group counts if the classes explain this share of the variance of one of its features."""
_LEAST_CHI_SQUARE = 20
_SCALE = 0.25  # Beside unit vectors, under one penalty.


class Verdicts(NamedTuple):
    """A judge's probabilities, as texts by classes, and the class that it chose, or else -1."""

    probabilities: np.ndarray
    chosen: np.ndarray


Judging = Callable[[Sequence[str]], Verdicts]
"""A judge of texts as they are written."""


def intensity(before: np.ndarray, after: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Mir et al.'s direction-corrected earth mover's distance between class distributions."""
    rows = np.arange(len(target))
    direction = np.where(after[rows, target] < before[rows, target], -1.0, 1.0)
    return direction * np.abs(after - before).sum(axis=1) / 2


def softened(log_probabilities: np.ndarray) -> np.ndarray:
    """Class probabilities at `TEMPERATURE`."""
    return special.softmax(log_probabilities / TEMPERATURE, axis=1)


def fit_probe(
    vectors: np.ndarray, labels: np.ndarray, classes: Sequence[str]
) -> Callable[[np.ndarray], np.ndarray]:
    """Class-balanced logistic regression on sentence vectors. It returns log-probabilities."""
    features = np.column_stack([vectors, np.ones(len(vectors))])
    importance, targets = class_weights(labels, classes)[labels], np.eye(len(classes))[labels]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = special.log_softmax(features @ flat.reshape(-1, len(classes)), axis=1)
        gradient = features.T @ ((np.exp(log_p) - targets) * importance[:, None])
        value = -(log_p * targets).sum(axis=1) @ importance + _PROBE_PENALTY * flat @ flat
        return value, gradient.ravel() + 2 * _PROBE_PENALTY * flat

    start = np.zeros(features.shape[1] * len(classes))
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B")
    weights = best.x.reshape(-1, len(classes))
    return lambda new: special.log_softmax(new @ weights[:-1] + weights[-1], axis=1)


def _case(text: str, words: list[str]) -> list[float]:
    long = [word for word in words if len(word) > 1] or [""]
    upper = sum(word.isupper() for word in long) / len(long)
    return [bool(words) and words[0][0].islower(), "i" in words, upper > 0, upper, upper > 0.5]


def _punctuation(text: str, words: list[str]) -> list[float]:
    text = "".join(text.split()).rstrip("\"'”’)")
    repeated = bool(regex.search(r"[!?]{2}|\.\.|…", text))
    return [text.endswith("."), text[-1:].isalnum(), "!" in text, repeated]


def _length(text: str, words: list[str]) -> list[float]:
    sentences = 1 + len(_SENTENCE_END.findall(text))
    return [np.log1p(len(words) / sentences), sum(map(len, words)) / max(len(words), 1)]


_GROUPS: dict[str, Callable[[str, list[str]], list[float]]] = {
    "case": _case,
    "punctuation": _punctuation,
    "length": _length,
}


class Surface:
    """Features of texts as they are written, in those `groups` in which the classes differ.

    None depends on spacing, so a tokenised corpus can judge ordinary text.
    """

    def __init__(self, texts: Sequence[str], labels: np.ndarray) -> None:
        least = max(_LEAST_EXPLAINED, _LEAST_CHI_SQUARE / len(texts))
        self.groups = [g for g in _GROUPS if _explained(_features(texts, [g]), labels) >= least]
        values = _features(texts, self.groups)
        self._range = values.min(axis=0), values.max(axis=0)
        self._mean, self._spread = values.mean(axis=0), np.maximum(values.std(axis=0), 0.05)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        values = np.clip(_features(texts, self.groups), *self._range)
        return _SCALE * (values - self._mean) / self._spread


def _features(texts: Sequence[str], groups: Sequence[str]) -> np.ndarray:
    rows = [[x for g in groups for x in _GROUPS[g](text, _WORD.findall(text))] for text in texts]
    return np.array(rows, float)


def _explained(values: np.ndarray, labels: np.ndarray) -> float:
    means = np.zeros_like(values)
    for label in np.unique(labels):
        means[labels == label] = values[labels == label].mean(axis=0)
    return float((means.var(axis=0) / np.maximum(values.var(axis=0), 1e-9)).max())
