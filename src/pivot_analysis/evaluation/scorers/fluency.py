"""Fluency by perplexity, which is scaled against that of real sentences."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pivot_analysis.evaluation.recipe import Scorer
from pivot_analysis.evaluation.scorers.aspect import Aspect, Batch, Columns, Context
from pivot_analysis.evaluation.scorers.corpus_models import perplexity
from pivot_analysis.evaluation.scorers.pretrained import as_prose

_FLUENT_QUANTILE = 0.95
_PRETRAINED_SENTENCES = 200
"""They fix the mean log perplexity to within 0.07 of its standard deviation."""
_LEAST_SPREAD = 0.25  # of log perplexity; sentences made from templates have next to none


class Perplexity(Aspect):
    """An output is fluent if its perplexity is no higher than that of 95% of real sentences.

    The model is a pretrained one, or else the corpus's n-grams. An empty output has no
    perplexity and is not fluent.
    """

    def __init__(self, scorer: Scorer, context: Context) -> None:
        super().__init__()
        self._context, self._use = context, scorer.use
        self._as_written = bool(scorer.use) and not scorer.is_own
        self._ngrams = None if scorer.use else context.models.language_model
        if self._ngrams and scorer.text == "characters":
            self._ngrams = context.models.letter_model
        real = "held-out real sentences" if context.models.judge else "the sources"
        gate = f"a perplexity no higher than that of {_FLUENT_QUANTILE:.0%} of {real}, under"
        if scorer.use:
            self.uses, self.method = [scorer.use], f"{gate} {scorer.use.name}"
            self.identity = f"causal-lm-v1:{context.runner.weights_digest(scorer.use)}"
        elif self._ngrams:
            self.identity = self._ngrams.recipe
            self.method = f"{gate} {self._ngrams.name} of the training data"
        else:
            self.warnings = [
                "Without --train or --language-model these scorers cannot measure fluency, so J "
                "leaves it out."
            ]

    def _read(self, tokens: Sequence[str], written: Sequence[str]) -> list[str]:
        if self._as_written:
            return list(written)
        return [*map(as_prose, tokens)] if self._use else list(tokens)

    def _losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        if self._use:
            return self._context.runner.losses(self._use, texts)
        assert self._ngrams
        return self._ngrams.losses(texts)

    def _graded(self, texts: Sequence[str], pp: np.ndarray) -> np.ndarray:
        """What the aggregates take: the log perplexity, or the n-grams' `disorder`."""
        if not self._ngrams:
            return np.log(pp)
        return np.where(np.isnan(pp), np.nan, self._ngrams.disorder(texts))

    @cached_property
    def _real(self) -> tuple[float, float, float]:
        """Of real sentences: the highest fluent perplexity, and `_graded`'s mean and spread."""
        real = self._context.models.real
        real = real.first(_PRETRAINED_SENTENCES) if self._use else real
        texts = self._read(real.texts, real.written)
        loss, tokens = self._losses(texts)
        self.facts["real_perplexity"] = float(np.exp(loss.sum() / tokens.sum()))
        log_pp = loss / np.maximum(tokens, 1)
        graded = self._graded(texts, np.exp(log_pp))
        highest = np.exp(np.quantile(log_pp, _FLUENT_QUANTILE))
        return highest, graded.mean(), max(graded.std(), _LEAST_SPREAD)

    def score(self, batch: Batch) -> Columns:
        if not self.method:
            return {"factor": np.array([bool(text) for text in batch.outputs], int)}
        texts = self._read(batch.outputs, batch.pairs["output"].tolist())
        pp, tokens = perplexity(self._losses, texts)
        highest, mean, spread = self._real
        fluent = (pp <= highest).astype(int)
        columns = {"factor": fluent, "fluent": fluent, "pp": pp, "pp_tokens": tokens}
        if self._use and self._as_written:
            columns["cut"] = self._context.runner.is_cut(self._use, texts)
        scaled = 50 + 10 * (self._graded(texts, pp) - mean) / spread
        # What n-grams find more likely than real text is only closer to their training data.
        return columns | {"scaled_pp": scaled.clip(50) if self._ngrams else scaled}
