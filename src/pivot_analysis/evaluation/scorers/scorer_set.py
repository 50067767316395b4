"""A recipe's three scorers, on top of the models that the corpus trained."""

import json
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.evaluation.aggregate.fitting import AggregateFit, shipped_fit
from pivot_analysis.evaluation.aggregate.formulas import ASPECTS
from pivot_analysis.evaluation.identity import require_same
from pivot_analysis.evaluation.recipe import SHIPPED, ModelUse
from pivot_analysis.evaluation.scorers import content, literal
from pivot_analysis.evaluation.scorers.aspect import Aspect, Batch, Context
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels, Written
from pivot_analysis.evaluation.scorers.fluency import Perplexity
from pivot_analysis.evaluation.scorers.panel import PanelStyle
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.scorers.resources import Resources
from pivot_analysis.evaluation.scorers.retention import count_retained

_JOINTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "product": lambda factors: factors.prod(axis=0),
    "geometric-mean": lambda factors: np.cbrt(factors.prod(axis=0)),
    "mean": lambda factors: factors.mean(axis=0),
    "minimum": lambda factors: factors.min(axis=0),
}
_LITERAL = {"classifier": literal.Classified, "column": literal.OwnColumn}


class Scorers:
    """The scorers of style, similarity and fluency that `resources.recipe` declares."""

    def __init__(self, models: CorpusModels, resources: Resources, runner: ModelRunner) -> None:
        self.models, self.resources, self.runner = models, resources, runner
        self.options, self.recipe = resources.options, resources.recipe
        self.classes = list(models.corpus.classes)
        self.context = Context(
            models, runner, self.options.mask, self.options.meaning, resources.scaling
        )
        self._roles = models.roles
        self.aspects: dict[str, Aspect] = {}
        for aspect in self.recipe.aspects:
            self.aspects[aspect] = self._build(aspect)
        style = self.aspects["style"]
        self.judge = style.judge
        self.meaning = self.aspects["similarity"].facts.get("meaning")
        if isinstance(style, PanelStyle):
            style.keeps_meaning = self.meaning == "kept"

    def _build(self, aspect: str) -> Aspect:
        scorer, context = self.recipe.aspects[aspect], self.context
        match scorer.kind:
            case "panel" if self.classes:
                return PanelStyle(scorer, self.recipe.models.get("encoder"), context)
            case "panel":
                return Aspect()
            case "content":
                return content.Content(scorer, context)
            case "blend":
                return content.Blend(scorer, context, self.aspects["style"].judge)
            case "perplexity":
                return Perplexity(scorer, context)
        return _LITERAL.get(scorer.kind, literal.Compared)(scorer, aspect, context)

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        sources: pd.Series,
        resources: Resources,
        runner: ModelRunner,
        written: Written | None = None,
    ) -> Self:
        """Train on `corpus` without the `sources` that are to be judged. It may be empty.

        Unless the options name a recipe, the sources' language chooses it.
        """
        some = corpus.decode(corpus.train.sentences.slice(0, min(len(corpus.train), 1000)))
        resources = resources.for_texts(sources.tolist() or some)
        for scorer in resources.recipe.aspects.values():
            if scorer.use:  # A wrong name is found before any training.
                runner.model(scorer.use)
        if not len(corpus.train):
            return cls(CorpusModels.of_sources(corpus, sources, resources), resources, runner)
        recipe = resources.recipe
        reads_case = recipe.is_literal or recipe.style.text == "written"
        models = CorpusModels.fit(corpus, sources, resources, written if reads_case else None)
        return cls(models, resources, runner)

    def for_sources(self, sources: pd.Series) -> Self:
        """These scorers for other sources, whose names are content. Nothing is trained again."""
        other = copy(self)
        other.models = self.models.for_sources(sources)
        return other

    def with_roles(self, roles: pd.DataFrame) -> Self:
        """These scorers, with other roles than the corpus's signals give its pivots."""
        other = copy(self)
        other._roles = roles
        return other

    @property
    def identity(self) -> dict[str, str]:
        """What stored fits, preferences and evaluators record of these scorers."""
        name = self.resources.declared.name
        return {
            "scorers": name if name in SHIPPED else json.dumps(self.resources.declared.to_dict()),
            **{aspect: scorer.identity for aspect, scorer in self.aspects.items()},
            "scaling": self.resources.scaling,
        }

    @property
    def methods(self) -> dict[str, str]:
        """What the scorer of each measured aspect computes, with the settings of its model."""
        found = {}
        for name, scorer in self.recipe.aspects.items():
            stated = scorer.to_dict().items() if scorer.model and self.recipe.is_literal else ()
            settings = [f"{k}: {v}" for k, v in stated if k in ("label", "labels", "max_tokens")]
            if method := self.aspects[name].method:
                found[name] = f"{method} ({'; '.join(settings)})" if settings else method
        return found

    @property
    def warnings(self) -> list[str]:
        """What was held out of the corpus, and how the labels of a classifier were read."""
        classifier = self.aspects["style"].classifier
        return [*self.models.warnings, *(classifier.notes.messages() if classifier else ())]

    @property
    def uses(self) -> dict[str, ModelUse]:
        """The pretrained models that are run, by role."""
        used = {use for aspect in self.aspects.values() for use in aspect.uses}
        return {role: use for role, use in self.recipe.models.items() if use in used}

    def aggregate_fit(self) -> AggregateFit | None:
        """The user's fit, which must be for these scorers, or else the shipped one if it applies.

        Style is scaled against real sentences, so a shipped fit also suits the user's classifier.
        """
        if self.resources.fit:
            require_same(self.resources.fit.recipe, self.identity, "The fit was made for")
        return self.resources.fit or shipped_fit(self.identity, bool(self.options.style_model))

    def digests(self) -> dict[str, object]:
        """For a signature: the content of what the options name, and of the training data."""
        models, given = self.models, self.resources
        own: dict[str, object] = {
            role: self.runner.model(use).revision[:12] for role, use in self.uses.items()
        }
        classifier = self.aspects["style"].classifier
        if classifier and callable(self.options.style_model):  # It is known by what it says.
            verdicts = classifier(models.real.written).probabilities.round(3)
            own["style_model"] = pd.DataFrame(verdicts).reset_index()
        return {
            "scorers": self.recipe.name if self.recipe.name in SHIPPED else "file",
            **own,
            "style_labels": frozenset(map(str, (self.options.style_labels or {}).items())),
            "meaning": self.meaning,
            "vectors": given.vectors and given.vectors.digest,
            "style_words": given.style_words,
            "protected": given.protected,
            "recipe": frozenset(self.identity.values()),
            "lexicon": frozenset(map("\t".join, models.pivots.items())),
            "corpus": models.corpus.content_digest()[:8] if models.judge else None,
            "held_out": models.sources,
        }

    def batch(self, pairs: pd.DataFrame, own: Mapping[str, Any]) -> Batch:
        """Pairs with `source`, `output` and `target`, as each aspect takes them."""
        models = self.models
        sources, outputs, target = models.sides(pairs)
        uncounted = models.style_words or {*self._roles.query("role != 'content'")["word"]}
        kept = count_retained(sources, outputs, models.names, uncounted, models.protected)
        return Batch(pairs, sources, outputs, target, kept, models.names | models.protected, own)

    def score(self, pairs: pd.DataFrame, own: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """The aspects and J of pairs. `own` has the user's scores, for a recipe that names some."""
        batch = self.batch(pairs, own or {})
        parts = [aspect.score(batch) for aspect in self.aspects.values()]
        factors = np.array([part.pop("factor") for part in parts], float)
        cuts = [part.pop("cut") for part in parts if "cut" in part]
        columns: dict[str, Any] = dict.fromkeys(["acc", "sim", "pp", *ASPECTS], np.nan)
        columns |= {name: values for part in parts for name, values in part.items()}
        columns["j"] = _JOINTS[self.recipe.joint](factors)
        if cuts:
            columns["cut"] = np.any(cuts, axis=0)
        return pd.DataFrame(columns).join(batch.retained).set_axis(pairs.index)

    def score_pairs(
        self,
        pairs: pd.DataFrame,
        fit: AggregateFit | None,
        own: Mapping[str, Any] | None = None,
        shared: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """`pairs` with every score. `score` is the fitted f, and NaN if there is no fit.

        `shared` is `models.score(pairs)`, for a caller who has it already.
        """
        shared = self.models.score(pairs) if shared is None else shared
        scored = pd.concat([pairs, shared, self.score(pairs, own)], axis=1)
        if fit is None:
            return scored.assign(score=np.nan)
        aggregates = fit.scores(scored).where(scored["j"].notna())
        return scored.assign(score=aggregates["f"], g=aggregates["g"])
