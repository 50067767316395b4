"""The files that a baseline leaves behind."""

import pandas as pd

from pivot_analysis.classifiers.fit import BaselineFit
from pivot_analysis.classifiers.logistic import Logistic
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.storage import StrPath, write_frame, write_versioned

FORMAT_VERSION = 1


def prediction_frame(fit: BaselineFit, corpus: Corpus) -> pd.DataFrame:
    """A row per dev and test sentence, in corpus order. Classes are positions in the corpus's."""
    frames = [
        pd.DataFrame({"split": name, "label": corpus.splits[name].labels, "prediction": predicted})
        for name, predicted in fit.predictions.items()
    ]
    return pd.concat(frames, ignore_index=True)


def weight_frame(model: Logistic, corpus: Corpus) -> pd.DataFrame:
    """A row per training word and class. A positive weight speaks for the class."""
    words = corpus.words.filter(model.known).to_pandas()
    frames = [
        pd.DataFrame({"word": words, "class": name, "weight": weights[model.known]})
        for name, weights in zip(corpus.classes, model.word_weights(), strict=True)
    ]
    return pd.concat(frames, ignore_index=True)


def save_baseline(
    fit: BaselineFit,
    corpus: Corpus,
    predictions: StrPath,
    record: StrPath,
    weights: StrPath | None = None,
) -> None:
    """Write the predictions, the record of the run and, for a logistic model, its weights."""
    write_frame(predictions, prediction_frame(fit, corpus))
    if weights is not None:
        assert isinstance(fit.model, Logistic)
        write_frame(weights, weight_frame(fit.model, corpus))
    summary = {"classes": corpus.classes, "accuracy": fit.accuracy, **fit.record}
    write_versioned(record, "baseline", FORMAT_VERSION, summary)
