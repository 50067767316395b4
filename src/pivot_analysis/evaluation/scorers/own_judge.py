"""A user's classifier as the judge of style: a pretrained model, or any function of texts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.options import Classify
from pivot_analysis.evaluation.scorers.pretrained import PretrainedClassifier, as_prose
from pivot_analysis.evaluation.scorers.style import Verdicts
from pivot_analysis.inputs.names import label_key, tidy_label
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.targets import ClassMatcher
from pivot_analysis.messages import listing, plural, quoted

_LABEL_DOUBT = 0.01
"""In graded style, a bare label leaves this much probability to each other class."""


class OwnJudge:
    """A classifier whose labels are matched to the classes. It reads texts as they are written.

    Several labels may stand for one class. A label of no class, such as `neutral`, is a miss.
    """

    def __init__(
        self,
        classifier: PretrainedClassifier | Classify,
        classes: Sequence[str],
        labels: Mapping[str, str] | None,
    ) -> None:
        if strays := {label_key(str(c)) for c in (labels or {}).values()} - {
            *map(label_key, classes)
        }:
            raise InputError(
                f"--style-labels names {quoted(min(strays))}. The classes are {listing(classes)}."
            )
        self.classes, self.notes = list(classes), Notes()
        self._matcher, self._least = ClassMatcher(classes, labels), 1e-300
        self._classify: Callable[[list[str]], pd.DataFrame]
        if isinstance(classifier, PretrainedClassifier):
            self.name, self.recipe = classifier.model.name, classifier.recipe
            names = classifier.model.labels
            self._require(names)
            self._classify = lambda texts: pd.DataFrame(
                np.exp(classifier.log_probabilities(texts), dtype=np.float64), columns=names
            )
        else:
            self.name = getattr(classifier, "__name__", type(classifier).__name__)
            self.recipe, self._least = f"function:{self.name}", _LABEL_DOUBT
            self._classify = lambda texts: label_table(classifier, texts)

    def __call__(self, texts: Sequence[str]) -> Verdicts:
        rows, distinct = pd.factorize(pd.Series(texts, dtype=object))
        table = self._classify(list(distinct))
        positions = self._positions(list(table))
        if (positions < 0).all():
            self._require(list(table))
        values = table.to_numpy(float)[rows]
        by_class = values @ (positions[:, None] == np.arange(len(self.classes)))
        return Verdicts(by_class, positions[values.argmax(axis=1)])

    def log_probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Texts by classes, for the panel."""
        return np.log(np.maximum(self(texts).probabilities, self._least))

    def of_tokens(self, tokens: Sequence[str]) -> np.ndarray:
        """`log_probabilities` of normalised texts."""
        return self.log_probabilities([*map(as_prose, tokens)])

    def _positions(self, labels: Sequence[str]) -> np.ndarray:
        notes, who = Notes(), f"The style model {quoted(self.name)}"
        matched = [self._matcher.match(label, who, notes) for label in labels]
        for guess in notes.messages():
            self.notes.say(
                who, guess.removeprefix(f"{who}: ").replace("--labels", "--style-labels")
            )
        for label in (label for label, name in zip(labels, matched, strict=True) if name is None):
            self.notes.say(who, f"its label {quoted(label)} is no class, and counts as a miss")
        return pd.Index(self.classes).get_indexer(matched)

    def _require(self, labels: Sequence[str]) -> None:
        if set(range(len(self.classes))) - set(self._positions(labels)):
            raise InputError(
                f"The style model {quoted(self.name)} has the labels {listing(labels)}, and the "
                f"classes are {listing(self.classes)}. Map them with --style-labels LABEL=CLASS, "
                "or choose scorers that suit any style, such as 'universal'."
            )


def label_table(classify: Classify, texts: list[str]) -> pd.DataFrame:
    """What a function says of `texts`, as probabilities with a column for each label.

    It may give labels, rows of probabilities, a DataFrame, or the records of a transformers
    pipeline. Columns without names are numbered from 0.
    """
    answer = classify(texts)
    try:
        table = answer if isinstance(answer, pd.DataFrame) else pd.DataFrame(map(_row, answer))
        named = getattr(getattr(classify, "__self__", None), "classes_", None)
        if named is not None and isinstance(answer, np.ndarray) and answer.ndim == 2:
            table.columns = pd.Index(named)  # `predict_proba` of scikit-learn
        if table.isna().all(axis=1).any():
            raise ValueError("it gave NaN")
        table = table.astype(float).fillna(0).rename(columns=lambda name: tidy_label(str(name)))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The style model must give a label or a row of probabilities for each text: {error}."
        ) from error
    if len(table) != len(texts):
        raise InputError(
            f"The style model gave {plural(len(table), 'answer')} for "
            f"{plural(len(texts), 'text')}. It is called with a list of texts."
        )
    if not table.stack().between(0, 1 + 1e-6).all():
        raise InputError("The style model gave values outside 0 to 1. Apply a softmax to logits.")
    return table


def _row(answer: Any) -> Mapping[Any, Any]:
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, Mapping):
        return {answer["label"]: 1} if "label" in answer else answer
    if isinstance(answer, list | tuple):
        if any(each != each for each in answer):
            raise ValueError("it gave NaN")
        is_pipeline = all(isinstance(each, Mapping) for each in answer)
        return {r["label"]: r["score"] for r in answer} if is_pipeline else dict(enumerate(answer))
    if answer is None or (isinstance(answer, float) and not answer.is_integer()):
        raise ValueError(f"{answer!r} does not say which class it means")
    return {answer: 1}
