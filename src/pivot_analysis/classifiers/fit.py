"""Fit a baseline on a corpus and predict its dev and test sentences."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch

from pivot_analysis.classifiers.classes import capped, class_weights, rows_by_class
from pivot_analysis.classifiers.device import choose_device, describe_device, seed_torch
from pivot_analysis.classifiers.models import KimCNN, Logistic
from pivot_analysis.classifiers.settings import CnnSettings, LogisticSettings, Settings
from pivot_analysis.classifiers.training import Check, Classifier, score, train_model
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.stats import balanced_mean

STOPPING_SENTENCES = 20_000
"""Early stopping watches at most this many dev sentences."""
AUTHORS_TRAIN_SHARE = 0.9
"""The authors' code sets a tenth of its sample aside, and uses it for nothing."""


@dataclass
class BaselineFit:
    """A trained model, its class for each dev and test sentence, and a record of the run."""

    corpus: Corpus
    model: Classifier
    predictions: dict[str, np.ndarray]
    accuracy: dict[str, float]
    record: dict[str, Any]

    def prediction_table(self) -> pd.DataFrame:
        """A row per dev and test sentence, in corpus order. Classes are given by their index."""
        splits = self.corpus.splits
        return pd.concat(
            pd.DataFrame({"split": name, "label": splits[name].labels, "prediction": predicted})
            for name, predicted in self.predictions.items()
        )

    def weight_table(self) -> pd.DataFrame:
        """A logistic model's weight for each word and class. A positive one favours the class."""
        assert isinstance(self.model, Logistic)
        known = self.model.known
        words = self.corpus.words.filter(known).to_pandas()
        return pd.concat(
            pd.DataFrame({"word": words, "class": name, "weight": weights[known]})
            for name, weights in zip(self.corpus.classes, self.model.word_weights(), strict=True)
        )


def fit_baseline(
    corpus: Corpus, settings: Settings, device: str = "auto", seed: int = 0
) -> BaselineFit:
    """Train on train, and stop on dev.

    If dev was cut from train, dev is predicted first. The model that predicts test is then
    trained afresh on both, for the number of epochs found.
    """
    target = choose_device(device)
    dev = capped(corpus.dev, STOPPING_SENTENCES, seed)
    model, size, best, history = _train(corpus, corpus.train, dev, settings, target, seed)
    predictions = {"dev": _predict(model, corpus.dev)}
    refit = corpus.info.dev_from_train
    if refit:
        both = corpus.final_train()
        model, size, *_ = _train(corpus, both, Split.empty(), settings, target, seed, stop_at=best)
    predictions["test"] = _predict(model, corpus.test)
    labels = {name: corpus.splits[name].labels for name in predictions}
    accuracy = {n: balanced_mean(predictions[n] == labels[n], labels[n]) for n in predictions}
    record = {
        "classes": corpus.classes,
        "accuracy": accuracy,
        "settings": asdict(settings),
        "seed": seed,
        "device": describe_device(target),
        "sentences": size,
        "refit": refit,
        "epochs": best,
        "history": [asdict(check) for check in history],
    }
    return BaselineFit(corpus, model, predictions, accuracy, record)


def build_model(corpus: Corpus, train: Split, settings: Settings) -> Classifier:
    """An untrained model that knows the words of `train`."""
    counts = train.sentences.word_counts(len(corpus.words))
    known = counts >= settings.min_count
    if settings.max_words:
        known[np.argsort(-counts, kind="stable")[settings.max_words :]] = False
    if isinstance(settings, CnnSettings):
        return KimCNN(known, len(corpus.classes), settings)
    assert isinstance(settings, LogisticSettings)
    return Logistic(known, len(corpus.classes), settings.l2)


def _train(
    corpus: Corpus,
    train: Split,
    dev: Split,
    settings: Settings,
    device: torch.device,
    seed: int,
    stop_at: float = np.inf,
) -> tuple[Classifier, int, float, list[Check]]:
    class_weights(train.labels, corpus.classes)  # raises if a class has no sentences
    seed_torch(seed, device)
    model = build_model(corpus, train, settings).to(device)
    train = _sample(train, settings, seed)
    train, dev = (Split(model.prepare(split.sentences), split.labels) for split in (train, dev))
    best, history = train_model(model, train, dev, corpus.classes, settings, seed, stop_at)
    return model, len(train), best, history


def _sample(train: Split, settings: Settings, seed: int) -> Split:
    """The sentences to train on. The authors' recipe repeats smaller classes, then samples."""
    cap = settings.max_sentences
    if settings.recipe != "authors":
        return capped(train, cap, seed) if cap else train
    groups = rows_by_class(train.labels, np.random.default_rng(seed))
    each = min(max(map(len, groups)), cap // len(groups) if cap else len(train))
    each = max(1, round(each * AUTHORS_TRAIN_SHARE))
    return train.take(np.concatenate([np.resize(rows, each) for rows in groups]))


def _predict(model: Classifier, split: Split) -> np.ndarray:
    if not len(split):
        return split.labels
    return score(model, model.prepare(split.sentences)).argmax(1).numpy().astype(np.int16)
