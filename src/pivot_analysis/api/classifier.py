"""The pivot classifier as a scikit-learn estimator."""

import zlib
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin

from pivot_analysis.api.method import MethodOptions, StopWords
from pivot_analysis.corpus.corpus import Corpus, CorpusInfo, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.ngrams import NgramIndex
from pivot_analysis.corpus.splits import DEV, cut_splits, sentence_keys
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.layout import cell_text
from pivot_analysis.inputs.limits import MAX_CLASSES
from pivot_analysis.inputs.names import printable
from pivot_analysis.options import options_from
from pivot_analysis.pivots.algorithms import count_votes, tie_draws, winners


class NotFittedError(InputError, exceptions.NotFittedError):
    """The classifier was used before `fit`."""


class PivotClassifier(ClassifierMixin, BaseEstimator):
    """Predicts the class that has the most distinct pivots in a text.

    `p0` and `f0`, unless given, are chosen on a tenth of the training data, and the pivots are then
    mined from all of it. After `fit` it has `classes_`, `p0_`, `f0_` and the DataFrame `pivots_`.
    `score` is scikit-learn's plain accuracy. All else in this package is balanced accuracy.

    Args:
        p0: The precision that a pivot must exceed. None chooses it on dev.
        f0: The frequency that a pivot must exceed. None chooses it on dev.
        ngrams: Also mine phrases of up to this many words.
        stop_words: Words that cannot be pivots: `english`, `authors`, `none`, a file or a list.
        tokenizer: `default` or `whitespace`. None takes the protocol's.
        protocol: `paper` for the printed method, or `released` for the authors' code.
        balance: How classes are made equal in size: `weight`, `down`, `up` or `none`.
        seed: Seeds the ties in `predict`, and balancing `down` or `up`.
    """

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

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments.

        Args:
            params: The new values by name.
        """
        try:
            return super().set_params(**params)
        except ValueError as error:
            raise InputError(str(error)) from error

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        """Mine the pivots.

        Args:
            X: The texts, as a list or a single column.
            y: The label of each text.
        """
        options = options_from(MethodOptions, self.get_params())
        method, _ = options.method(self.seed)
        texts, (classes, labels) = _texts(X), _classes(y)
        if len(texts) != len(labels):
            raise InputError(f"There are {len(texts):,} texts and {len(labels):,} labels.")
        encoder = Encoder(options.chosen_tokenizer())
        sentences = encoder.encode(texts)
        held_out = np.zeros(len(labels), bool)
        keys = sentence_keys(encoder.words, Split(sentences, labels), held_out)
        index = NgramIndex.fit(sentences, len(encoder.words), self.ngrams, keys)
        everything = Split(index.transform(sentences), labels, keys)
        if self.p0 is None or self.f0 is None:
            held_out = cut_splits(keys, labels, [DEV])[0] == DEV
        corpus = Corpus(
            index.names(encoder.words),
            [str(name) for name in classes],
            *(everything.take(~held_out), everything.take(held_out), Split.empty()),
            info=CorpusInfo(kind="user", dev_from_train=True),
        )
        fit = method.fit(corpus)
        self._tokenizer, self._tie = encoder.tokenizer, method.protocol.tie
        self._words, self._index, self._mask = encoder.words, index, fit.pivots
        self.classes_, self.p0_, self.f0_, self.pivots_ = classes, fit.p0, fit.f0, fit.lexicon.table
        return self

    def votes(self, X: Iterable[str]) -> np.ndarray:
        """The number of distinct pivots in each text, with a column for each of `classes_`.

        Args:
            X: The texts, as a list or a single column.
        """
        if not hasattr(self, "classes_"):
            raise NotFittedError("This PivotClassifier is not fitted yet. Call fit first.")
        sentences = Encoder(self._tokenizer, self._words).encode(_texts(X))
        return count_votes(self._index.transform(sentences), self._mask)

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """The votes; with two classes, those for the second minus those for the first.

        Args:
            X: The texts, as a list or a single column.
        """
        votes = self.votes(X).astype(np.float64)
        return votes[:, 1] - votes[:, 0] if votes.shape[1] == 2 else votes

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Each text's class. A tie is settled by the text and the seed, not by its position.

        Args:
            X: The texts, as a list or a single column.
        """
        texts = _texts(X)
        votes, draws = self.votes(texts), tie_draws(len(texts), "last")
        if self._tie == "random":
            draws = np.array([zlib.crc32(f"{self.seed} {t}".encode()) / 2**32 for t in texts])
        return self.classes_[winners(votes.T, draws)]


def _texts(values: Any) -> list[str]:
    if isinstance(values, str) or getattr(values, "shape", (0,))[1:] not in ((), (1,)):
        raise InputError("X must be a list or a single column of texts.")
    cells = np.ravel(values) if hasattr(values, "shape") else values
    return [printable("" if cell is pd.NA else cell_text(cell)) for cell in cells]


def _classes(values: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    values = np.ravel(values) if hasattr(values, "shape") else list(values)  # type: ignore[call-overload]
    if (gaps := np.flatnonzero(pd.isna(values))).size:
        raise InputError(f"The label at position {gaps[0]} is missing.")
    classes, labels = np.unique(values, return_inverse=True)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise InputError(f"Pivots need 2 to {MAX_CLASSES} classes, and y has {len(classes):,}.")
    return classes, labels.astype(np.int16)
