"""Our own scorer of style: a judge for `acc`, and a panel of classifiers for graded style."""

from collections.abc import Callable, Sequence

import numpy as np

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.identity import FIRST_SCALING
from pivot_analysis.evaluation.recipe import ModelUse, Scorer
from pivot_analysis.evaluation.scorers import style
from pivot_analysis.evaluation.scorers.aspect import Aspect, Batch, Columns, Context
from pivot_analysis.evaluation.scorers.label_judge import LabelJudge
from pivot_analysis.evaluation.scorers.pretrained import as_prose
from pivot_analysis.evaluation.scorers.style import Surface
from pivot_analysis.evaluation.scorers.surviving import is_padding, surviving_evidence
from pivot_analysis.stats import balanced_mean

_LEAST_RANGE = 0.05
_REWORDING = 50
_AMPLE_SENTENCES = 20_000
"""With fewer, the judge knows few style words, and has less say in graded style than the probe."""

Texts = Sequence[str]


class PanelStyle(Aspect):
    """The corpus's judge, with the recipe's classifier or else a linear probe on the `encoder`.

    With `text: written`, the classifier reads texts as they are written, and the probe reads
    their case, punctuation and length.
    """

    def __init__(self, scorer: Scorer, encoder: ModelUse | None, context: Context) -> None:
        super().__init__()
        self._context = context
        self._surface: Surface | None = None
        self._members: list[Callable[[Texts, Texts], np.ndarray]] = []
        self._scales: dict[frozenset[str], tuple[np.ndarray, np.ndarray]] = {}
        self._weights: list[float] | None = None
        self.keeps_meaning = False
        corpus_judge, as_written = context.models.judge, scorer.text == "written"
        identities, names = [], []
        if corpus_judge:
            self._members.append(lambda t, _: np.log(corpus_judge.probabilities(t).clip(1e-12)))
            identities.append(corpus_judge.recipe)
            names.append("logistic regression on the training data's words and bigrams")
        if scorer.model:
            own = self.classifier = LabelJudge(
                scorer, context.models.corpus.classes, context.runner
            )
            self._members.append(
                lambda t, written: (
                    own.log_probabilities(written) if as_written else own.of_tokens(t)
                )
            )
            self.uses = [scorer.use] if scorer.use else []
            identities.append(own.identity)
            names.append(own.name)
        elif encoder:
            self._members.append(self._probe(encoder, as_written))
            self._weights = [min(len(context.models.corpus.train) / _AMPLE_SENTENCES, 1), 1]
            self.uses, digest = [encoder], context.runner.weights_digest(encoder)
            identities.append(f"probe(encoder-v1:{digest}{'+surface-v1' * as_written})")
            names.append(f"a linear probe on {encoder.name}")
        self.identity = "+".join(identities)
        if scorer.judge == "panel":
            self.judge, judged_by = self._panel_verdicts, " together with ".join(names)
            self.facts["judge"] = "logistic regression on words and embeddings"
        elif self.classifier and (scorer.judge == "model" or not corpus_judge):
            self.judge, judged_by = self.classifier, self.classifier.name
            self.facts["judge"] = judged_by
        else:
            self.judge, judged_by = context.models.verdicts, names[0]
            self.facts["judge"] = "logistic regression"
        self.method = f"judged by {judged_by}"
        if scorer.judge != "panel" and len(names) > 1:
            self.method += f", and graded by {' together with '.join(names)}"
        self.facts["surface"] = self._surface.groups if self._surface else []

    def _probe(self, encoder: ModelUse, as_written: bool) -> Callable[[Texts, Texts], np.ndarray]:
        sample = self._context.models.training
        surface = self._surface = Surface(sample.written, sample.labels) if as_written else None

        def features(tokens: Texts, written: Texts) -> np.ndarray:
            vectors = self._context.runner.text_vectors(encoder, tokens)
            return np.hstack([vectors, surface(written)]) if surface else vectors

        known = features(sample.texts, sample.written)
        probe = style.fit_probe(known, sample.labels, self._context.models.corpus.classes)
        return lambda tokens, written: probe(features(tokens, written))

    def _opinions(self, tokens: Texts, written: Texts) -> np.ndarray:
        """Each member's log-probabilities for `tokens`, in the case and marks of `written`."""
        return np.array([member(tokens, written) for member in self._members], float)

    def _panel_verdicts(self, written: Texts) -> style.Verdicts:
        p = np.exp(self._opinions(normalize(written), written).mean(axis=0))
        return style.Verdicts(p / p.sum(axis=1, keepdims=True), p.argmax(axis=1))

    def _graded(self, tokens: Texts, written: Texts, content: frozenset[str]) -> np.ndarray:
        opinions = self._opinions(_without(tokens, content), written)
        return style.softened(np.average(opinions, axis=0, weights=self._weights))

    def _scale(self, content: frozenset[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each class: its graded style in other classes' sentences, and the gap to its own."""
        if content not in self._scales:
            real = self._context.models.real
            p = self._graded(real.texts, real.written, content)
            if self._context.models.judge:
                self.facts["panel_accuracy"] = balanced_mean(
                    p.argmax(1) == real.labels, real.labels
                )
                own = real.labels[:, None] == np.arange(p.shape[1])
                low = (p * ~own).sum(axis=0) / np.maximum((~own).sum(axis=0), 1)
                high = (p * own).sum(axis=0) / np.maximum(own.sum(axis=0), 1)
            else:  # Only the classifier's own certainty is known.
                high = p.max(axis=1).mean()
                low = np.full(p.shape[1], (1 - high) / (p.shape[1] - 1))
            self._scales[content] = low, np.maximum(high - low, _LEAST_RANGE)
        return self._scales[content]

    def score(self, batch: Batch) -> Columns:
        assert self.judge
        target, content = batch.target, batch.content_words
        at = np.arange(len(target)), target
        sources, outputs = list(batch.pairs["source"]), list(batch.pairs["output"])
        filled = np.array([bool(text) for text in batch.outputs])
        was, now = self.judge(sources), self.judge(outputs)
        before = self._graded(batch.sources, sources, content)
        after = self._graded(batch.outputs, outputs, content)
        surviving = surviving_evidence(
            lambda tokens: self._members[0](tokens, [*map(as_prose, tokens)]),
            _without(batch.sources, content),
            _without(batch.outputs, content),
            target,
            self._context.models.vocabulary,
        )
        # Discount the gain from new words by the share of the source's style that is left.
        restyled = self._surface and self.keeps_meaning
        same_words = self._graded(batch.sources, outputs, content) if restyled else before
        padded = np.array([*map(is_padding, batch.sources, batch.outputs)])
        same_words = np.where(padded[:, None], before, same_words)
        gain = after[at] - before[at] - surviving * np.maximum(after[at] - same_words[at], 0)
        low, gap = self._scale(content)
        scaled = 100 * gain / gap[target]
        # Raters see more restyling in more new words, if those move towards the target at all.
        reworded = np.array([*map(_reworded, batch.sources, batch.outputs)])
        scaled += np.minimum(_REWORDING * reworded, 3 * scaled.clip(0))
        if len(self._members) == 1 and not self.classifier:
            # Alone, the judge overrates pivots that were copied from its training data.
            scaled -= surviving * scaled.clip(0)
        if self._context.scaling == FIRST_SCALING:
            scaled = 100 * (gain + before[at] - low[target]) / gap[target]
        success = ((now.chosen == target) & filled).astype(int)
        return {
            "factor": success,
            "acc": success,
            "target_probability": now.probabilities[at] * filled,
            "intensity": style.intensity(was.probabilities, now.probabilities, target) * filled,
            "style": after[at],
            "panel_intensity": style.intensity(before, after, target),
            "surviving_style": surviving,
            "scaled_style": scaled,
        }


def _reworded(source: str, output: str) -> float:
    """The share of the source's words that others have replaced."""
    old, new = set(source.split()), set(output.split())
    return min(len(old - new), len(new - old)) / max(len(old), 1)


def _without(texts: Texts, content: frozenset[str]) -> list[str]:
    """Names and protected words are content, so keeping them must not cost style."""
    return [" ".join(word for word in text.split() if word not in content) for text in texts]
