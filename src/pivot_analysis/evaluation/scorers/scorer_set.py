"""A set of scorers for the three aspects, scaled against the corpus's real sentences."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit, shipped_fit
from pivot_analysis.evaluation.aggregate.formulas import j_score
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.scorers import similarity, style
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels, LanguageModel, perplexity
from pivot_analysis.evaluation.scorers.pretrained import (
    PretrainedClassifier,
    PretrainedLanguageModel,
    Progress,
    SentenceEncoder,
)
from pivot_analysis.evaluation.scorers.resources import Resources
from pivot_analysis.evaluation.scorers.retention import count_retained
from pivot_analysis.evaluation.scorers.words import masked
from pivot_analysis.signature import words_digest
from pivot_analysis.stats import balanced_mean

_SCALING = "scaled-v1"
_FLUENT_QUANTILE = 0.95
_LEAST_RANGE = 0.05
_LEAST_SPREAD = 0.25  # of log perplexity; sentences made from templates have next to none


class Scorers:
    """The scorers that `options` ask for, on top of the models that the corpus trained."""

    def __init__(
        self, models: CorpusModels, options: ScorerOptions, resources: Resources, progress: Progress
    ) -> None:
        self.models, self.options, self.resources = models, options, resources
        self.classes = list(models.corpus.classes)
        found = {role: resources.models[name] for role, name in options.models.items()}
        self._panel: list[style.LogProbabilities] = [self._judge]
        self._encoder: SentenceEncoder | None = None
        self._language_model: LanguageModel = models.language_model
        styles, content = [models.judge.recipe], f"{models.vectors.recipe}+chrf"
        if "language_model" in found:
            self._language_model = PretrainedLanguageModel(
                found["language_model"], options, progress
            )
        if "style_model" in found:
            classifier = PretrainedClassifier(found["style_model"], options, progress)
            self._panel.append(style.in_class_order(classifier, self.classes))
            styles.append(classifier.recipe)
        if "encoder" in found:
            encoder = self._encoder = SentenceEncoder(found["encoder"], options, progress)
            texts, labels = models.training.texts, models.training.labels
            self._content = similarity.without_style(encoder.embed, texts, labels)
            content = f"{encoder.recipe}-style"
            if "style_model" not in found:
                probe = style.fit_probe(encoder.embed(texts), labels, self.classes)
                self._panel.append(lambda new: probe(encoder.embed(new)))
                styles.append(f"probe({encoder.recipe})")
        self._hidden = models.masks[options.mask]
        if options.mask != "none":
            listed = models.style_words if options.mask == "outside" else frozenset()
            content += f"+{options.mask}-mask:{words_digest(listed | models.protected)}"
        self.recipe = {
            "style": "+".join(styles),
            "similarity": content,
            "fluency": self._language_model.recipe,
            "scaling": _SCALING,
        }
        self._measure_real_sentences()

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        sources: pd.Series,
        options: ScorerOptions,
        resources: Resources,
        progress: Progress,
    ) -> Self:
        """Train on `corpus` without the `sources` that are to be judged."""
        progress("Training the judge, the word vectors and the language model")
        models = CorpusModels.fit(corpus, sources, resources, options.seed)
        return cls(models, options, resources, progress)

    def aggregate_fit(self) -> AggregateFit | None:
        """The user's fit, which must be for these scorers, or else the shipped one if any."""
        if self.resources.fit:
            self.resources.fit.require(self.recipe)
        return self.resources.fit or shipped_fit(self.recipe)

    def digests(self) -> dict[str, object]:
        """For a signature: the content of what the options name, and of the training data."""
        models, given = self.models, self.resources
        return {
            **{role: given.models[name].digest for role, name in self.options.models.items()},
            "vectors": given.vectors and given.vectors.digest,
            "style_words": given.style_words,
            "protected": given.protected,
            "recipe": frozenset(self.recipe.values()),
            "lexicon": frozenset(map("\t".join, models.pivots.items())),
            "corpus": models.digest[:8],
            "held_out": models.sources,
        }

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
        sources, outputs, target = self.models.sides(pairs)
        before, after = self._style(sources), self._style(outputs)
        graded = after[np.arange(len(target)), target]
        sim = self._similarity(sources, outputs)
        pp, tokens = perplexity(self._language_model, outputs)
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
        words = self.models.names, self.models.style_words, self.models.protected
        kept = count_retained(sources, outputs, *words)
        return pd.DataFrame(columns).join(kept).set_axis(pairs.index)

    def score_pairs(
        self, pairs: pd.DataFrame, fit: AggregateFit | None, shared: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """`pairs` with every score. `score` is the learned f, or J if there is no fit.

        `shared` is `models.score(pairs)`, for a caller who has it already.
        """
        shared = self.models.score(pairs) if shared is None else shared
        scored = pd.concat([pairs, shared, self.score(pairs)], axis=1)
        scored["j"] = j_score(scored["acc"], scored["sim"], scored["fluent"])
        if fit is None:
            return scored.assign(score=scored["j"])
        aggregates = fit.scores(scored)
        return scored.assign(score=aggregates["f"], g=aggregates["g"])
