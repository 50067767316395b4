"""The classifiers of style: the judge behind `acc`, and the panel behind graded style."""

from collections.abc import Callable, Sequence

import numpy as np

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.scorers import style
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.own_judge import OwnJudge
from pivot_analysis.evaluation.scorers.pretrained import SentenceEncoder, as_prose
from pivot_analysis.evaluation.scorers.surface import Surface

Texts = Sequence[str]


class Panel:
    """The corpus's judge, with a `classifier` or else a linear probe on the `encoder`.

    With `sees_surface`, the classifier reads texts as written, and the probe reads their case,
    punctuation and length.
    """

    def __init__(
        self,
        models: CorpusModels,
        classifier: OwnJudge | None,
        encoder: SentenceEncoder | None,
        sees_surface: bool,
    ) -> None:
        self._members: list[Callable[[Texts, Texts], np.ndarray]] = []
        self.surface: Surface | None = None
        recipes = []
        if judge := models.judge:
            self._members.append(lambda tokens, _: np.log(judge.probabilities(tokens).clip(1e-12)))
            recipes.append(judge.recipe)
        if classifier:
            if sees_surface:
                self._members.append(lambda _, written: classifier.log_probabilities(written))
            else:
                self._members.append(lambda tokens, _: classifier.of_tokens(tokens))
            recipes.append(classifier.recipe)
        elif encoder:
            sample = models.training
            self.surface = Surface(sample.written, sample.labels) if sees_surface else None

            def features(tokens: Texts, written: Texts) -> np.ndarray:
                vectors = encoder.embed(tokens)
                return np.hstack([vectors, self.surface(written)]) if self.surface else vectors

            known = features(sample.texts, sample.written)
            probe = style.fit_probe(known, sample.labels, models.corpus.classes)
            self._members.append(lambda tokens, written: probe(features(tokens, written)))
            recipes.append(f"probe({encoder.recipe}{'+surface-v1' * sees_surface})")
        self.recipe = "+".join(recipes)

    def log_probabilities(self, tokens: Texts, written: Texts) -> np.ndarray:
        """The members' mean, for the words of `tokens` in the case and punctuation of `written`."""
        return np.mean([member(tokens, written) for member in self._members], axis=0, dtype=float)

    def of_words(self, tokens: Texts) -> np.ndarray:
        """The log-probabilities of the cheapest member alone."""
        return self._members[0](tokens, [*map(as_prose, tokens)])

    def verdicts(self, written: Texts) -> style.Verdicts:
        """The whole panel as a judge."""
        p = np.exp(self.log_probabilities(normalize(written), written))
        return style.Verdicts(p / p.sum(axis=1, keepdims=True), p.argmax(axis=1))
