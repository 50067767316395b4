"""Our own scorers of similarity, which read normalised text under the mask."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import special

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.recipe import ModelUse, Scorer
from pivot_analysis.evaluation.scorers import meaning, similarity
from pivot_analysis.evaluation.scorers.aspect import Aspect, Batch, Columns, Context
from pivot_analysis.evaluation.scorers.passages import by_passage, passages
from pivot_analysis.evaluation.scorers.pretrained import as_prose
from pivot_analysis.evaluation.scorers.retention import masked
from pivot_analysis.evaluation.scorers.style import Judging
from pivot_analysis.signature import words_digest

_LEAST_RANGE = 0.05
_LOG_RANGE = 8
_DISCOUNTS = {"facts": "lost names and numbers", "length": "lost length"}

Texts = Sequence[str]


class Content(Aspect):
    """An encoder's cosine, less the direction of style. Without one, word vectors and chrF."""

    def __init__(self, scorer: Scorer, context: Context) -> None:
        super().__init__()
        self._context, self._encoder = context, scorer.use
        self._describe()
        if context.mask != "none":
            models = context.models
            listed = models.style_words if context.mask == "outside" else frozenset()
            self.identity += f"+{context.mask}-mask:{words_digest(listed | models.protected)}"
            self.method += f", with the {'style words' if listed else 'pivots'} masked"

    def _describe(self) -> None:
        models, encoder = self._context.models, self._encoder
        if encoder:
            self.uses = [encoder]
            self.identity = f"encoder-v1:{self._context.runner.weights_digest(encoder)}"
            self.method = f"the cosine of the source's and the output's vectors from {encoder.name}"
            if models.judge:
                self.identity += "-style"
                self.method += ", less the directions in which the classes differ"
        elif models.vectors:
            self.identity = f"{models.vectors.recipe}+chrf"
            self.method = "the mean of self-chrF and the cosine of idf-weighted word vectors"
        else:
            self.identity, self.method = "chrf", "self-chrF"

    def _embed(self, texts: Texts) -> np.ndarray:
        assert self._encoder
        return self._context.runner.text_vectors(self._encoder, texts)

    @cached_property
    def _content_vectors(self) -> similarity.Embed:
        models = self._context.models
        if not models.judge:
            return self._embed
        return similarity.without_style(self._embed, models.training.texts, models.training.labels)

    def _masked(self, texts: Texts) -> list[str]:
        return masked(texts, self._context.models.masks[self._context.mask])

    def _compare(self, sources: Texts, outputs: Texts) -> np.ndarray:
        vectors = self._context.models.vectors
        if self._encoder:
            return similarity.cosine(self._content_vectors, sources, outputs)
        if vectors:
            return (vectors.cosine(sources, outputs) + similarity.chrf(sources, outputs)) / 2
        return similarity.chrf(sources, outputs)

    def _similarity(self, sources: Texts, outputs: Texts) -> np.ndarray:
        return by_passage(self._compare, self._masked(sources), self._masked(outputs))

    @cached_property
    def _unrelated(self) -> float:
        texts = [passages(text)[0] for text in self._context.models.real.texts]
        half = len(texts) // 2  # The sample is in class order, so this pairs unlike classes.
        return min(self._similarity(texts, texts[half:] + texts[:half]).mean(), 1 - _LEAST_RANGE)

    def _plain_cosine(self, batch: Batch) -> Columns:
        if not self._encoder:
            return {}
        cosine = partial(similarity.cosine, self._embed)
        return {"sim_encoder": by_passage(cosine, batch.sources, batch.outputs)}

    def score(self, batch: Batch) -> Columns:
        sim = self._similarity(batch.sources, batch.outputs)
        scaled = 100 * (sim - self._unrelated) / (1 - self._unrelated)
        columns = {"factor": sim.clip(0, 1), "sim": sim, "scaled_sim": scaled}
        return columns | self._plain_cosine(batch)


class Blend(Content):
    """A weighted mean of parts that are each 1 for a copy, and at least 0.

    Sentiment transfer is meant to contradict its source, and formality transfer is not. So there
    is one set of weights for styles whose meaning is `changed`, and one where it is `kept`.
    """

    def __init__(self, scorer: Scorer, context: Context, judge: Judging | None) -> None:
        absent = ModelUse("cross-encoder", "")
        self._sts, self._nli = (scorer.pair_uses.get(r, absent) for r in ("sts_model", "nli_model"))
        self._context, self._encoder, self.meaning = context, scorer.use, context.meaning
        if self.meaning == "auto":
            is_changed = (judge and meaning.reverses(judge)) or (
                scorer.nli
                and meaning.has_opposed_pivots(context.models, self._embed, self._contradicts)
            )
            self.meaning = "changed" if is_changed else "kept"
        self._weights = (scorer.weights or {})[self.meaning]
        super().__init__(scorer, context)
        self.facts["meaning"] = self.meaning

    def _describe(self) -> None:
        assert self._encoder
        parts = {
            "chrf": ("self-chrF", None),
            "cosine": (f"the cosine of vectors from {self._encoder.name}", self._encoder),
            "sts": (f"similarity by {self._sts.name}", self._sts),
            "entails": (f"entailment of the output by {self._nli.name}", self._nli),
            "entailed": (f"entailment of the source by {self._nli.name}", self._nli),
        }
        used = [(*parts[name], weight) for name, weight in self._weights.items() if name in parts]
        self.uses = [self._encoder, *(use for _, use, _ in used if use)]
        self.identity = f"blend-v3+encoder-v1:{self._context.runner.weights_digest(self._encoder)}"
        total = sum(weight for *_, weight in used)
        listed = (f"{name} ({weight / total:.2f})" for name, _, weight in used)
        self.method = f"a weighted mean of {', '.join(listed)}"
        for name, loss in _DISCOUNTS.items():
            if most := self._weights.get(name):
                self.method += f", less up to {most:.0%} for {loss}"

    def _inferred(self, label: str, premises: Texts, hypotheses: Texts) -> np.ndarray:
        """The log probability of one of the NLI model's labels, for normalised pairs."""
        runner = self._context.runner
        labels = [each.lower() for each in runner.model(self._nli).labels]
        if label not in labels:
            raise InputError(f"The model {self._nli.name!r} has no label {label!r}.")
        sides = ([*map(as_prose, side)] for side in (premises, hypotheses))
        log_p = special.log_softmax(runner.pair_scores(self._nli, *sides), axis=1)
        return log_p[:, labels.index(label)]

    def _contradicts(self, premises: Texts, hypotheses: Texts) -> np.ndarray:
        return self._inferred("contradiction", premises, hypotheses) > np.log(0.5)

    def _part(self, name: str, sources: Texts, outputs: Texts) -> np.ndarray:
        if name == "chrf":
            return similarity.chrf(sources, outputs)
        if name == "length":
            sizes = [[len(text) + 1 for text in side] for side in (sources, outputs)]
            return np.minimum(np.divide(sizes[1], sizes[0]), 1)
        if name == "cosine":
            return similarity.cosine(self._embed, sources, outputs)
        if name == "entails":
            return 1 + self._inferred("entailment", sources, outputs) / _LOG_RANGE
        if name == "entailed":
            return np.exp(self._inferred("entailment", outputs, sources))
        sides = ([*map(as_prose, side)] for side in (sources, outputs))
        return self._context.runner.pair_scores(self._sts, *sides)[:, 0]

    def score(self, batch: Batch) -> Columns:
        columns = self._plain_cosine(batch)
        sides, kept = [*map(self._masked, (batch.sources, batch.outputs))], batch.retained
        for name in self._weights:
            if name == "facts":
                lost = kept["names"] + kept["numbers"] - kept["names_kept"] - kept["numbers_kept"]
                lost /= [len(passages(text)) for text in batch.sources]
                columns["part_facts"] = 0.5 ** lost.to_numpy() * [*map(bool, batch.outputs)]
            else:
                columns[f"part_{name}"] = by_passage(partial(self._part, name), *sides).clip(0, 1)
        sim = blend(pd.DataFrame(columns), self._weights)
        return {"factor": sim.clip(0, 1), "sim": sim, "scaled_sim": 100 * sim} | columns


def blend(parts: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    """The weighted mean of the `part_` columns. Each discount takes up to its weight off that.

    As further terms of the mean, they would pay any text that is long enough.
    """
    shares = {name: weight for name, weight in weights.items() if name not in _DISCOUNTS}
    values = parts[[f"part_{name}" for name in shares]].to_numpy(float)
    mean = np.average(values, axis=1, weights=[*shares.values()])
    for name in filter(weights.get, _DISCOUNTS):
        mean *= 1 - weights[name] * (1 - parts[f"part_{name}"].to_numpy(float))
    return mean
