"""Style: accuracy and intensity from the judge, and a graded score from a panel of classifiers."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import optimize, special

from pivot_analysis.classifiers.classes import class_weights
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.scorers.pretrained import PretrainedClassifier
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.targets import ClassMatcher

TEMPERATURE = 3.0
"""Raters see degrees of style where a calibrated classifier sees near certainty."""
_PROBE_PENALTY = 0.1

LogProbabilities = Callable[[Sequence[str]], np.ndarray]


def intensity(before: np.ndarray, after: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Mir et al.'s direction-corrected earth mover's distance between class distributions."""
    rows = np.arange(len(target))
    direction = np.where(after[rows, target] < before[rows, target], -1.0, 1.0)
    return direction * np.abs(after - before).sum(axis=1) / 2


def panel_probabilities(panel: Sequence[LogProbabilities], texts: Sequence[str]) -> np.ndarray:
    """Softened class probabilities from the mean of the members' log-probabilities."""
    mean = np.mean([member(texts) for member in panel], axis=0, dtype=np.float64)
    return special.softmax(mean / TEMPERATURE, axis=1)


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


def in_class_order(model: PretrainedClassifier, classes: Sequence[str]) -> LogProbabilities:
    """A pretrained classifier whose labels are matched by name to the corpus's classes."""
    matcher = ClassMatcher(classes)
    matched = [matcher.match(label, model.model.name, Notes()) for label in model.labels]
    if any(matched.count(name) != 1 for name in classes):
        raise InputError(
            f"The style model {model.model.name!r} has the labels {model.labels}, and the corpus "
            f"has the classes {list(classes)}. Name the classes as the model does, or choose the "
            "scorers 'pretrained', which suit any style."
        )
    columns = [matched.index(name) for name in classes]
    return lambda texts: model.log_probabilities(texts)[:, columns]
