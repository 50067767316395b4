"""A system's measures as a function of sums over its pairs, so that sources can be resampled."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation import references
from pivot_analysis.evaluation.scorers import similarity
from pivot_analysis.evaluation.scorers.retention import KINDS

_MEANS = (
    *("score", "acc", "sim", "intensity", "g", "j", "fluent", "chrf", "sim_encoder"),
    *("sim_vectors", "sim_vectors_corpus_mask", "sim_vectors_outside_mask"),
    *("chrf_corpus_mask", "chrf_outside_mask"),
)
_SELF_BLEU_COUNTS = 9
_PERPLEXITIES = ("pp", "pp_corpus")
SHARES = ("acc", "fluent", "retention", *(f"retention_{k}" for k in KINDS), "success_by_content")


class Measures:
    """The measures of a table of scored pairs, with the user's `own` columns.

    Attributes:
        names: The measures. Those before `bleu` are ratios or the exponential of one.
        terms: A row for each pair: the numerator and denominator of each ratio, then the counts
            of self-BLEU and of any references.
    """

    def __init__(self, scored: pd.DataFrame, own: Sequence[str]) -> None:
        means = [name for name in (*_MEANS, *own) if name in scored]
        ratios = {name: (scored[name].fillna(0), scored[name].notna()) for name in means}
        for name in _PERPLEXITIES:  # They are pooled over all tokens.
            tokens = scored[f"{name}_tokens"]
            ratios[name] = scored[name].map(np.log).fillna(0) * tokens, tokens
        kept = scored[[f"{kind}_kept" for kind in KINDS]]
        ratios["retention"] = kept.sum(axis=1), scored[list(KINDS)].sum(axis=1)
        ratios |= {f"retention_{kind}": (scored[f"{kind}_kept"], scored[kind]) for kind in KINDS}
        if "by_content" in scored:
            ratios["success_by_content"] = scored["by_content"], scored["acc"]
        counts = similarity.bleu_counts(normalize(scored["source"]), normalize(scored["output"]))
        self.own, self.names = own, [*ratios, "bleu"]
        if references.COUNTS[0] in scored:
            self.names += references.NAMES
            counts = np.column_stack([counts, scored[references.COUNTS]])
        self.terms = np.column_stack([*(side for both in ratios.values() for side in both), counts])

    def columns(self, name: str) -> slice:
        """Where in `terms` a ratio's numerator and denominator are."""
        start = 2 * self.names.index(name)
        return slice(start, start + 2)

    def of(self, sums: np.ndarray) -> np.ndarray:
        """A row of measures for each row of summed `terms`. A ratio of nothing is NaN."""
        ratios, counts = np.hsplit(sums, [self.columns("bleu").start])
        values = ratios[:, ::2] / np.where(ratios[:, 1::2] > 1e-9, ratios[:, 1::2], np.nan)
        logs = [self.names.index(name) for name in _PERPLEXITIES]
        values[:, logs] = np.exp(values[:, logs])
        own, theirs = np.hsplit(counts, [_SELF_BLEU_COUNTS])
        against = [references.reference_scores(theirs)] if theirs.shape[1] else []
        return np.column_stack([values, similarity.corpus_bleu(own), *against])
