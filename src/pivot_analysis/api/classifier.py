"""The pivot classifier as an estimator. It follows scikit-learn and does not need it."""

from __future__ import annotations

import inspect
import zlib
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from pivot_analysis.api.method import StopWords, choose_method
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.ngrams import NgramIndex
from pivot_analysis.corpus.splits import DEV, cut_splits
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.layout import cell_text, whole_characters
from pivot_analysis.inputs.limits import MAX_CLASSES
from pivot_analysis.pivots.classifier import count_votes, tie_draws, winners
from pivot_analysis.pivots.fit import fit_pivots


class NotFittedError(InputError, AttributeError):
    """The classifier was used before `fit`."""


class PivotClassifier:
    """Predicts the class that has the most distinct pivots in a text.

    `p0` and `f0`, unless given, are chosen on a tenth of the training data, and the pivots are then
    mined from all of it. After `fit` it has `classes_`, `p0_`, `f0_` and the DataFrame `pivots_`.
    """

    _estimator_type = "classifier"

    def __init__(
        self,
        p0: float | None = None,
        f0: int | None = None,
        *,
        ngrams: int = 1,
        stop_words: StopWords = None,
        tokenizer: str | None = None,
        protocol: str = "paper",
        balance: str | None = None,
        seed: int = 0,
    ) -> None:
        self.p0 = p0
        self.f0 = f0
        self.ngrams = ngrams
        self.stop_words = stop_words
        self.tokenizer = tokenizer
        self.protocol = protocol
        self.balance = balance
        self.seed = seed

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments."""
        if unknown := sorted(set(params) - set(self.get_params())):
            raise InputError(f"PivotClassifier has no parameter {unknown[0]!r}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{k}={v!r}" for k, v in self.get_params().items() if v is not defaults[k].default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is installed when this runs."""
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(string=True, two_d_array=False),
        )

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        """Mine the pivots of texts `X` with labels `y`."""
        method = choose_method(self.protocol, self.tokenizer, self.balance, self.stop_words)
        texts, (classes, labels) = _texts(X), _classes(y)
        if len(texts) != len(labels):
            raise InputError(f"There are {len(texts):,} texts and {len(labels):,} labels.")
        encoder = Encoder(method.tokenizer)
        sentences = encoder.encode(texts)
        index = NgramIndex.fit(sentences, len(encoder.words), self.ngrams)
        everything, held_out = (
            Split(index.transform(sentences), labels),
            np.zeros(len(labels), bool),
        )
        if self.p0 is None or self.f0 is None:
            held_out = cut_splits(sentences.hashes(), labels, [DEV], self.seed)[0] == DEV
        corpus = Corpus(
            index.names(encoder.words),
            [str(name) for name in classes],
            *(everything.take(~held_out), everything.take(held_out), Split.empty()),
            meta={"refit": True},
        )
        fit = fit_pivots(
            corpus,
            method.protocol,
            p0=self.p0,
            f0=self.f0,
            stop_words=method.stop_words,
            seed=self.seed,
        )
        self._method, self._words, self._index, self._mask = (
            method,
            encoder.words,
            index,
            fit.pivots,
        )
        self.classes_, self.p0_, self.f0_, self.pivots_ = classes, fit.p0, fit.f0, fit.lexicon.table
        return self

    def votes(self, X: Iterable[str]) -> np.ndarray:
        """The number of distinct pivots in each text, with a column for each of `classes_`."""
        if not hasattr(self, "classes_"):
            raise NotFittedError("This PivotClassifier is not fitted yet. Call fit first.")
        sentences = Encoder(self._method.tokenizer, self._words).encode(_texts(X))
        return count_votes(self._index.transform(sentences), self._mask)

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """The votes; with two classes, those for the second minus those for the first."""
        votes = self.votes(X).astype(np.float64)
        return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Each text's class. A tie is settled by the text and the seed, not by its position."""
        texts = _texts(X)
        votes, draws = self.votes(texts), tie_draws(len(texts), "last")
        if self._method.protocol.tie == "random":
            draws = np.array([zlib.crc32(f"{self.seed} {t}".encode()) / 2**32 for t in texts])
        return self.classes_[winners(votes.T, draws)]

    def score(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Plain accuracy, as in scikit-learn. All else in this package is balanced accuracy."""
        return float(np.average(self.predict(X) == np.asarray(list(y)), weights=sample_weight))


def _texts(values: Any) -> list[str]:
    if isinstance(values, str) or getattr(values, "shape", (0,))[1:] not in ((), (1,)):
        raise InputError("X must be a list or a single column of texts.")
    cells = np.ravel(values) if hasattr(values, "shape") else values
    return [whole_characters("" if cell is pd.NA else cell_text(cell)) for cell in cells]


def _classes(values: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    values = np.ravel(values) if hasattr(values, "shape") else list(values)  # type: ignore[call-overload]
    if (gaps := np.flatnonzero(pd.isna(values))).size:
        raise InputError(f"The label at position {gaps[0]} is missing.")
    classes, labels = np.unique(values, return_inverse=True)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"Pivots need 2 to {MAX_CLASSES} classes, and y has {len(classes):,}.")
    return classes, labels.astype(np.int16)
