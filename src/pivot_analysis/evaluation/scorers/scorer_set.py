"""A set of scorers for the three aspects, scaled against the corpus's real sentences."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Self

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit, shipped_fit
from pivot_analysis.evaluation.aggregate.formulas import j_score
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.scorers import content, similarity, style
from pivot_analysis.evaluation.scorers.corpus_models import (
    CorpusModels,
    LanguageModel,
    Written,
    perplexity,
)
from pivot_analysis.evaluation.scorers.own_judge import OwnJudge
from pivot_analysis.evaluation.scorers.panel import Panel
from pivot_analysis.evaluation.scorers.pretrained import (
    CrossEncoder,
    PretrainedClassifier,
    PretrainedLanguageModel,
    Progress,
    SentenceEncoder,
)
from pivot_analysis.evaluation.scorers.resources import FIRST_SCALING, Resources
from pivot_analysis.evaluation.scorers.retention import count_retained
from pivot_analysis.evaluation.scorers.words import masked
from pivot_analysis.signature import words_digest
from pivot_analysis.stats import balanced_mean

_FLUENT_QUANTILE = 0.95
_LEAST_RANGE = 0.05
_LEAST_SPREAD = 0.25  # of log perplexity; sentences made from templates have next to none
_REVERSES_FROM = 0.5


class Scorers:
    """The scorers that `options` ask for, on top of the models that the corpus trained.

    Attributes:
        judge: What decides `acc`, from texts as written: the user's classifier, or else the panel
            of the `universal` scorers, or else the corpus's judge.
        meaning: For the `universal` scorers, whether a rewrite's meaning is `kept` or `changed`.
    """

    def __init__(
        self, models: CorpusModels, options: ScorerOptions, resources: Resources, progress: Progress
    ) -> None:
        self.models, self.options, self.resources = models, options, resources
        self.classes, universal = list(models.corpus.classes), options.scorers == "universal"
        found = {
            role: (resources.models[name], options, progress)
            for role, name in options.models.items()
        }
        self._encoder = SentenceEncoder(*found["encoder"]) if "encoder" in found else None
        self._language_model: LanguageModel | None = models.language_model
        if "language_model" in found:
            self._language_model = PretrainedLanguageModel(*found["language_model"])
        self.classifier = None
        if callable(options.style_model):
            self.classifier = OwnJudge(options.style_model, self.classes, options.style_labels)
        elif "style_model" in found:
            network = PretrainedClassifier(*found["style_model"])
            self.classifier = OwnJudge(network, self.classes, options.style_labels)
        self.panel = Panel(models, self.classifier, self._encoder, universal)
        self.judge: Callable[[Sequence[str]], style.Verdicts] = self._corpus_judge
        if self.classifier and options.style_model:
            self.judge = self.classifier
        elif universal:
            self.judge = self.panel.verdicts

        recipe = f"{models.vectors.recipe}+chrf" if models.vectors else "chrf"
        if self._encoder:
            self._content: similarity.Embed = self._encoder.embed
            recipe = self._encoder.recipe
            if models.judge and not universal:
                sample, recipe = models.training, f"{recipe}-style"
                self._content = similarity.without_style(self._content, sample.texts, sample.labels)
        self._blend, self.meaning = None, None
        if universal:
            both = CrossEncoder(*found["sts_model"]), CrossEncoder(*found["nli_model"])
            self._blend = content.ContentBlend(self._content, *both)
            recipe, self.meaning = f"{self._blend.recipe}+{recipe}", options.meaning
            if options.meaning == "auto":
                reverses = content.reversal_rate(self.judge) >= _REVERSES_FROM
                self.meaning = "changed" if reverses else "kept"
        self._hidden = models.masks[options.mask]
        if options.mask != "none":
            listed = models.style_words if options.mask == "outside" else frozenset()
            recipe += f"+{options.mask}-mask:{words_digest(listed | models.protected)}"
        self.recipe = {
            "style": self.panel.recipe,
            "similarity": recipe,
            "fluency": self._language_model.recipe if self._language_model else "none",
            "scaling": resources.scaling,
        }
        self._scale_style()
        self._scale_similarity_and_fluency()

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        sources: pd.Series,
        options: ScorerOptions,
        resources: Resources,
        progress: Progress,
        written: Written | None = None,
    ) -> Self:
        """Train on `corpus` without the `sources` that are to be judged. It may be empty."""
        if not len(corpus.train):
            return cls(
                CorpusModels.of_sources(corpus, sources, resources), options, resources, progress
            )
        progress("Training the judge, the word vectors and the language model")
        written = written if options.scorers == "universal" else None  # It reads the files again.
        models = CorpusModels.fit(corpus, sources, resources, options.seed, written)
        return cls(models, options, resources, progress)

    def for_sources(self, sources: pd.Series) -> Self:
        """These scorers for other sources, whose names are content. Nothing is trained again."""
        other = copy(self)
        other.models = self.models.for_sources(sources)
        if other.models.names != self.models.names:
            other._scale_style()
        return other

    def aggregate_fit(self) -> AggregateFit | None:
        """The user's fit, which must be for these scorers, or else the shipped one if any.

        Style is scaled against real sentences, so a shipped fit also suits the user's classifier.
        """
        if self.resources.fit:
            self.resources.fit.require(self.recipe)
        like = self.options.scorers if self.options.style_model else None
        return self.resources.fit or shipped_fit(self.recipe, like)

    def digests(self) -> dict[str, object]:
        """For a signature: the content of what the options name, and of the training data."""
        models, given = self.models, self.resources
        own: dict[str, object] = {}
        if callable(self.options.style_model):  # A function is known by what it says.
            verdicts = self.judge(models.real.written).probabilities.round(3)
            own["style_model"] = pd.DataFrame(verdicts).reset_index()
        return {
            **{role: given.models[name].digest for role, name in self.options.models.items()},
            **own,
            "style_labels": frozenset(map(str, (self.options.style_labels or {}).items())),
            "meaning": self.meaning,
            "vectors": given.vectors and given.vectors.digest,
            "style_words": given.style_words,
            "protected": given.protected,
            "recipe": frozenset(self.recipe.values()),
            "lexicon": frozenset(map("\t".join, models.pivots.items())),
            "corpus": models.digest[:8],
            "held_out": models.sources,
        }

    def _scale_style(self) -> None:
        real = self.models.real
        p = self._style(real.texts, real.written)
        if not self.models.judge:  # Only the classifier's own certainty is known.
            self.panel_accuracy, high = np.nan, p.max(axis=1).mean()
            self._style_low = np.full(len(self.classes), (1 - high) / (len(self.classes) - 1))
        else:
            self.panel_accuracy = balanced_mean(p.argmax(axis=1) == real.labels, real.labels)
            own = real.labels[:, None] == np.arange(len(self.classes))
            self._style_low = (p * ~own).sum(axis=0) / np.maximum((~own).sum(axis=0), 1)
            high = (p * own).sum(axis=0) / np.maximum(own.sum(axis=0), 1)
        self._style_range = np.maximum(high - self._style_low, _LEAST_RANGE)

    def _scale_similarity_and_fluency(self) -> None:
        texts, self._unrelated = self.models.real.texts, 0.0
        if not self._blend:
            half = len(texts) // 2  # the sample is in class order, so this pairs unlike classes
            unrelated = self._similarity(texts, texts[half:] + texts[:half]).mean()
            self._unrelated = min(unrelated, 1 - _LEAST_RANGE)
        self.real_perplexity, self._log_pp, self._fluent_up_to = np.nan, (0.0, 1.0), np.inf
        if self._language_model:
            loss, tokens = self._language_model.losses(texts)
            log_pp = loss / np.maximum(tokens, 1)
            self.real_perplexity = float(np.exp(loss.sum() / tokens.sum()))
            self._log_pp = log_pp.mean(), max(log_pp.std(), _LEAST_SPREAD)
            self._fluent_up_to = np.exp(np.quantile(log_pp, _FLUENT_QUANTILE))

    def _without_content(self, texts: Sequence[str]) -> list[str]:
        """Names and protected words are content, so keeping them must not cost style."""
        hidden = self.models.names | self.models.protected
        return [" ".join(word for word in text.split() if word not in hidden) for text in texts]

    def _style(self, tokens: Sequence[str], written: Sequence[str]) -> np.ndarray:
        return style.softened(self.panel.log_probabilities(self._without_content(tokens), written))

    def _corpus_judge(self, written: Sequence[str]) -> style.Verdicts:
        assert self.models.judge
        p = self.models.judge.probabilities(normalize(written))
        return style.Verdicts(p, p.argmax(axis=1))

    def _similarity(self, sources: Sequence[str], outputs: Sequence[str]) -> np.ndarray:
        sides = masked(sources, self._hidden), masked(outputs, self._hidden)
        if self._encoder:
            return similarity.cosine(self._content, *sides)
        if not self.models.vectors:
            return similarity.chrf(*sides)
        return (similarity.cosine(self.models.vectors.embed, *sides) + similarity.chrf(*sides)) / 2

    def _style_columns(
        self, pairs: pd.DataFrame, sources: list[str], outputs: list[str], target: np.ndarray
    ) -> dict[str, np.ndarray]:
        written = list(pairs["source"]), list(pairs["output"])
        at, filled = (np.arange(len(target)), target), np.array([bool(text) for text in outputs])
        was, now = (self.judge(texts) for texts in written)
        before, after = self._style(sources, written[0]), self._style(outputs, written[1])
        sides = self._without_content(sources), self._without_content(outputs)
        surviving = style.surviving_evidence(self.panel.of_words, *sides, target)
        earned = after[at] - self._style_low[target]
        if self.resources.scaling != FIRST_SCALING:
            # What new words gain counts only as far as the source's own evidence is gone.
            restyled = self.panel.surface and self.meaning == "kept"
            same_words = self._style(sources, written[1]) if restyled else before
            unearned = surviving * np.maximum(after[at] - same_words[at], 0)
            earned = after[at] - before[at] - unearned
        return {
            "acc": ((now.chosen == target) & filled).astype(int),
            "target_probability": now.probabilities[at] * filled,
            "intensity": style.intensity(was.probabilities, now.probabilities, target) * filled,
            "style": after[at],
            "panel_intensity": style.intensity(before, after, target),
            "surviving_style": surviving,
            "scaled_style": 100 * earned / self._style_range[target],
        }

    def score(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """What depends on this set of scorers, for pairs with `source`, `output` and `target`.

        An empty output has no perplexity and is not fluent.
        """
        sources, outputs, target = self.models.sides(pairs)
        words = self.models.names, self.models.style_words, self.models.protected
        details = count_retained(sources, outputs, *words)
        if self._blend and self.meaning:
            sides = masked(sources, self._hidden), masked(outputs, self._hidden)
            details = details.join(self._blend.parts(*sides, details, self.meaning))
            sim = content.blend(details, content.shipped_weights()[self.meaning])
        else:
            sim = self._similarity(sources, outputs)
        pp, tokens = perplexity(self._language_model, outputs)
        fluent = pp <= self._fluent_up_to if self._language_model else np.array(outputs) != ""
        columns = self._style_columns(pairs, sources, outputs, target) | {
            "sim": sim,
            "pp": pp,
            "pp_tokens": tokens,
            "fluent": fluent.astype(int),
            "scaled_sim": 100 * (sim - self._unrelated) / (1 - self._unrelated),
            "scaled_pp": 50 + 10 * (np.log(pp) - self._log_pp[0]) / self._log_pp[1],
        }
        if self._encoder:
            columns["sim_encoder"] = similarity.cosine(self._encoder.embed, sources, outputs)
        return pd.DataFrame(columns).join(details).set_axis(pairs.index)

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
