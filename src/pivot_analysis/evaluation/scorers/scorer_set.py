"""A set of scorers for the three aspects, scaled against the corpus's real sentences."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.scorers import similarity, style
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.pretrained import (
    PretrainedClassifier,
    PretrainedLanguageModel,
    SentenceEncoder,
)
from pivot_analysis.evaluation.scorers.words import masked
from pivot_analysis.evaluation.settings import Settings
from pivot_analysis.signature import words_digest
from pivot_analysis.stats import balanced_mean

_SCALING = "scaled-v1"
_FLUENT_QUANTILE = 0.95
_LEAST_RANGE = 0.05
_LEAST_SPREAD = 0.25  # of log perplexity; sentences made from templates have next to none


class LanguageModel(Protocol):
    recipe: str

    def losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]: ...


class Scorers:
    """The scorers that `settings` asks for. Raises `ModelUnavailableError` if one is missing."""

    def __init__(
        self, models: CorpusModels, settings: Settings, tell: Callable[[str], None] = lambda _: None
    ) -> None:
        self.models, self.settings = models, settings
        self.classes = list(models.corpus.classes)
        names, place = settings.models, (settings.cache, settings.device, tell)
        self._panel: list[style.LogProbabilities] = [self._judge]
        self._encoder: SentenceEncoder | None = None
        self._language_model: LanguageModel = models.language_model
        styles, content = [models.judge.recipe], f"{models.vectors.recipe}+chrf"
        if "language_model" in names:
            self._language_model = PretrainedLanguageModel(names["language_model"], *place)
        if "style_model" in names:
            classifier = PretrainedClassifier(names["style_model"], *place)
            self._panel.append(style.in_class_order(classifier, self.classes))
            styles.append(classifier.recipe)
        if "encoder" in names:
            encoder = self._encoder = SentenceEncoder(names["encoder"], *place)
            texts, labels = models.training.texts, models.training.labels
            self._content = similarity.without_style(encoder.embed, texts, labels)
            content = f"{encoder.recipe}-style"
            if "style_model" not in names:
                probe = style.fit_probe(encoder.embed(texts), labels, self.classes)
                self._panel.append(lambda new: probe(encoder.embed(new)))
                styles.append(f"probe({encoder.recipe})")
        self._hidden = models.masks[settings.mask]
        if settings.mask != "none":
            listed = models.style_words if settings.mask == "outside" else frozenset()
            content += f"+{settings.mask}-mask:{words_digest(listed | models.protected)}"
        self.recipe = {
            "style": "+".join(styles),
            "similarity": content,
            "fluency": self._language_model.recipe,
            "scaling": _SCALING,
        }
        self._measure_real_sentences()

    def _measure_real_sentences(self) -> None:
        texts, labels = self.models.real.texts, self.models.real.labels
        p = self._style(texts)
        self.panel_accuracy = balanced_mean(p.argmax(axis=1) == labels, labels)
        own = labels[:, None] == np.arange(len(self.classes))
        self._style_low = (p * ~own).sum(axis=0) / np.maximum((~own).sum(axis=0), 1)
        high = (p * own).sum(axis=0) / np.maximum(own.sum(axis=0), 1)
        self._style_range = np.maximum(high - self._style_low, _LEAST_RANGE)
        half = len(texts) // 2  # the sample is in class order, so this pairs unlike classes
        unrelated = self._similarity(texts, texts[half:] + texts[:half]).mean()
        self._unrelated = min(unrelated, 1 - _LEAST_RANGE)
        loss, tokens = self._language_model.losses(texts)
        log_pp = loss / np.maximum(tokens, 1)
        self.real_perplexity = float(np.exp(loss.sum() / tokens.sum()))
        self._log_pp = log_pp.mean(), max(log_pp.std(), _LEAST_SPREAD)
        self._fluent_up_to = np.exp(np.quantile(log_pp, _FLUENT_QUANTILE))

    def _style(self, texts: Sequence[str]) -> np.ndarray:
        """Names and protected words are content, so keeping them must not cost style."""
        content = self.models.names | self.models.protected
        shown = [" ".join(word for word in text.split() if word not in content) for text in texts]
        return style.panel_probabilities(self._panel, shown)

    def _judge(self, texts: Sequence[str]) -> np.ndarray:
        return np.log(np.maximum(self.models.judge.probabilities(texts), 1e-12))

    def _similarity(self, sources: Sequence[str], outputs: Sequence[str]) -> np.ndarray:
        sides = masked(sources, self._hidden), masked(outputs, self._hidden)
        if self._encoder:
            return similarity.cosine(self._content, *sides)
        return (similarity.cosine(self.models.vectors.embed, *sides) + similarity.chrf(*sides)) / 2

    def score(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """What depends on this set of scorers, for pairs with `source`, `output` and `target`.

        An empty output has no perplexity and is not fluent.
        """
        sources, outputs, target = _sides(pairs, self.classes)
        before, after = self._style(sources), self._style(outputs)
        graded = after[np.arange(len(target)), target]
        sim = self._similarity(sources, outputs)
        pp, tokens = _perplexity(self._language_model, outputs)
        columns = {
            "sim": sim,
            "style": graded,
            "pp": pp,
            "pp_tokens": tokens,
            "fluent": (pp <= self._fluent_up_to).astype(int),
            "panel_intensity": style.intensity(before, after, target),
            "scaled_style": 100 * (graded - self._style_low[target]) / self._style_range[target],
            "scaled_sim": 100 * (sim - self._unrelated) / (1 - self._unrelated),
            "scaled_pp": 50 + 10 * (np.log(pp) - self._log_pp[0]) / self._log_pp[1],
        }
        if self._encoder:
            columns["sim_encoder"] = similarity.cosine(self._encoder.embed, sources, outputs)
        return pd.DataFrame(columns, index=pairs.index)


def corpus_scores(models: CorpusModels, pairs: pd.DataFrame) -> pd.DataFrame:
    """The measures that need no download, which every set of scorers reports."""
    sources, outputs, target = _sides(pairs, models.corpus.classes)
    before, after = (models.judge.probabilities(texts) for texts in (sources, outputs))
    written = np.array([bool(text) for text in outputs])
    columns = {
        "acc": ((after.argmax(axis=1) == target) & written).astype(int),
        "target_probability": after[np.arange(len(target)), target] * written,
        "intensity": style.intensity(before, after, target) * written,
        "bleu": similarity.bleu(sources, outputs),
    }
    for mask, words in models.masks.items():
        sides = masked(sources, words), masked(outputs, words)
        suffix = "" if mask == "none" else f"_{mask}_mask"
        columns[f"sim_vectors{suffix}"] = similarity.cosine(models.vectors.embed, *sides)
        columns[f"chrf{suffix}"] = similarity.chrf(*sides)
    columns["pp_corpus"], columns["pp_corpus_tokens"] = _perplexity(models.language_model, outputs)
    return pd.DataFrame(columns, index=pairs.index)


def _sides(pairs: pd.DataFrame, classes: Sequence[str]) -> tuple[list[str], list[str], np.ndarray]:
    target = pd.Index(classes).get_indexer(pairs["target"])
    return normalize(pairs["source"]), normalize(pairs["output"]), target


def _perplexity(model: LanguageModel, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    loss, tokens = model.losses(texts)
    tokens = tokens * np.array([bool(text) for text in texts])
    return np.where(tokens > 0, np.exp(loss / np.maximum(tokens, 1)), np.nan), tokens
