"""The classifier that judges whether a rewrite has its target style. It needs no torch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import optimize, sparse, special

from pivot_analysis.classifiers.classes import capped, class_weights
from pivot_analysis.corpus.corpus import Corpus, Sentences, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.ngrams import NgramIndex
from pivot_analysis.corpus.sentences import mixed
from pivot_analysis.stats import MISSING, Estimate, balanced_accuracy, balanced_mean

MAX_TRAIN = 500_000
MAX_HELD_OUT = 200_000
PENALTIES = (25.0, 5.0, 1.0, 0.2)
"""L2 penalties against the summed loss (scikit-learn's 1 / C), tried while dev improves."""
PENALTY_WITHOUT_DEV = 1.0


@dataclass
class Judge:
    """Class-balanced logistic regression on words and bigrams, tuned and calibrated on dev.

    Texts are split with the tokeniser of the corpus it was fitted on. To judge raw text, fit it on
    `corpus.retokenize("default")`.
    """

    classes: tuple[str, ...]
    tokenizer: str
    words: pa.Array
    index: NgramIndex
    weights: np.ndarray
    """Features by classes, and a last row of biases."""
    held_out: Estimate
    """Balanced accuracy on the test split, or on dev without one. NaN if neither exists."""
    tested: int
    """The number of sentences behind `held_out`."""
    recipe = "logistic-1+2grams-v1"
    """The name by which results and fits refer to this method."""

    @classmethod
    def fit(cls, corpus: Corpus, seed: int = 0) -> Self:
        """Fit on train, calibrate on dev and measure on test. `seed` samples very large splits."""
        train = capped(corpus.train, MAX_TRAIN, seed)
        by_class = class_weights(train.labels, corpus.classes)
        index = NgramIndex.fit(train.sentences, len(corpus.words), 2, train.own_keys)
        features, labels, columns = _in_key_order(_features(index, train.sentences), train)
        dev, test = (capped(split, MAX_HELD_OUT, seed) for split in (corpus.dev, corpus.test))
        if "test" in corpus.info.cut and corpus.info.is_own:  # It may have too few to keep apart.
            test = test.take(~np.isin(test.hashes, corpus.train.hashes))
        if len(dev):
            path = (each[columns] for each in _fit_weights(features, labels, by_class, PENALTIES))
            weights = _best_calibrated(path, _features(index, dev.sentences), dev.labels)
        else:
            weights = next(_fit_weights(features, labels, by_class, [PENALTY_WITHOUT_DEV]))[columns]
        held_out, accuracy = test if len(corpus.test) else dev, MISSING
        if len(held_out):
            predictions = (_features(index, held_out.sentences) @ weights).argmax(axis=1)
            accuracy = balanced_accuracy(held_out.labels, predictions)
        classes, words = tuple(corpus.classes), corpus.words
        return cls(classes, corpus.tokenizer, words, index, weights, accuracy, len(held_out))

    @property
    def accuracy(self) -> float:
        """`held_out` without its interval."""
        return self.held_out.value

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's probability of each class, given equally likely classes."""
        sentences = Encoder(self.tokenizer, self.words).encode(texts)
        scores = _features(self.index, sentences) @ self.weights.astype(float)
        return special.softmax(scores, axis=1)


def _features(index: NgramIndex, sentences: Sentences) -> sparse.csr_array:
    """Which words and bigrams each sentence holds, and a last column of ones."""
    ones = sparse.csr_array(np.ones((len(sentences), 1), np.float32))
    return sparse.hstack([index.transform(sentences).bag(index.size), ones], format="csr")


def _in_key_order(
    features: sparse.csr_array, split: Split
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The features and labels in an order that is not a user's file's, and each column's place.

    The optimiser would turn the rounding of sums in another order into visible differences.
    """
    if split.own_keys is None:
        return features, split.labels, np.arange(features.shape[1])
    rows = np.lexsort((split.labels, split.keys))
    columns = np.argsort(features.T @ (mixed(split.keys) >> np.uint64(32)).astype(float))
    return features[rows][:, columns].sorted_indices(), split.labels[rows], np.argsort(columns)


def _fit_weights(
    features: sparse.csr_array, labels: np.ndarray, by_class: np.ndarray, penalties: Iterable[float]
) -> Iterator[np.ndarray]:
    """The best weights under each penalty. Two classes share one column of log odds."""
    n_classes = len(by_class)
    spread = np.array([[-0.5, 0.5]]) if n_classes == 2 else np.eye(n_classes)
    targets, importance = np.eye(n_classes)[labels].T.copy(), by_class[labels]
    frequency = (features.T @ importance)[:, None]

    def objective(flat: np.ndarray, scale: np.ndarray, penalty: float) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, len(spread)) * scale
        scores = spread.T @ (features @ weights.astype(np.float32)).T
        log_p = special.log_softmax(scores, axis=0)
        loss = -(log_p * targets).sum(axis=0) @ importance + penalty / 2 * (weights**2).sum()
        errors = spread @ (np.exp(log_p) - targets) * importance
        gradient = features.T @ errors.T.astype(np.float32) + penalty * weights
        return loss, (gradient * scale).ravel()

    weights = np.zeros((features.shape[1], len(spread)))
    options = {"maxiter": 200, "maxcor": 5, "ftol": 1e-5}
    for penalty in penalties:
        # Frequent features have steep gradients. Evening that out saves most iterations.
        scale = 1 / np.sqrt(penalty + 0.02 * frequency)
        start = (weights / scale).ravel()
        # Only `x` is kept: the result holds the optimiser's history, ten times as large.
        weights = optimize.minimize(
            objective, start, (scale, penalty), "L-BFGS-B", True, options=options
        ).x.reshape(weights.shape)
        weights *= scale
        yield (weights @ spread).astype(np.float32)


def _best_calibrated(
    path: Iterator[np.ndarray], features: sparse.csr_array, labels: np.ndarray
) -> np.ndarray:
    """Follow `path` while the calibrated dev loss falls."""
    best, lowest = np.empty(0), np.inf
    for weights in path:
        temperature, loss = _temperature(features @ weights.astype(float), labels)
        if loss >= lowest:
            break
        best, lowest = weights / temperature, loss
    return best


def _temperature(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The divisor of scores with the least balanced loss on dev, and that loss.

    Targets are smoothed as in Platt scaling, so a small dev set without a mistake does not turn
    every verdict into a certainty.
    """
    scores, n_classes = scores.T.copy(), scores.shape[1]
    doubt = 1 / (len(labels) + n_classes)
    targets = np.eye(n_classes)[:, labels].copy() * (1 - n_classes * doubt) + doubt

    def loss(log_temperature: float) -> float:
        log_p = special.log_softmax(scores / np.exp(log_temperature), axis=0)
        return balanced_mean(-(log_p * targets).sum(axis=0), labels)

    best = optimize.minimize_scalar(loss, bounds=(-4, 4), method="bounded", options={"xatol": 0.01})
    return float(np.exp(best.x)), float(best.fun)
