"""The evaluation of a set of systems. The command line, the API and the workflow all call this."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from pivot_analysis.audit.checks import check_system
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation import leaderboard, pivot_roles
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.measures import Measures
from pivot_analysis.evaluation.own_scores import own_columns
from pivot_analysis.evaluation.result import COPY, RANDOM, EvaluationResult
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.systems import System
from pivot_analysis.messages import quoted
from pivot_analysis.signature import Signature

FIRST_COLUMNS = ["system", "source", "output", "acc", "sim", "pp", "score"]


@dataclass(frozen=True)
class SourceSample:
    """A sample of at most `size` sources a system, which takes the `preferred` ones first."""

    size: int
    preferred: Collection[str] = ()

    def take(self, pairs: pd.DataFrame, seed: int) -> pd.DataFrame:
        """Sources are ranked by a seeded hash, so systems with one test set get one sample."""
        preferred = set(normalize(self.preferred))
        ranks = [
            f"{text not in preferred:d}{hashlib.sha256(f'{seed} {text}'.encode()).hexdigest()}"
            for text in normalize(pairs["source"])
        ]
        place = pd.Series(pd.factorize(pd.Series(ranks), sort=True)[0], pairs.index)
        return pairs[place.groupby(pairs["system"]).rank(method="dense") <= self.size]


def run_evaluation(
    corpus: Corpus,
    systems: Sequence[System],
    scorers: Scorers,
    *,
    human: Collection[str] = (),
    sample: SourceSample | None = None,
    warnings: Sequence[str] = (),
) -> EvaluationResult:
    """Check, score and rank the systems, with `scorers` that were trained on `corpus`.

    `human` names the systems that are people's rewrites, which split the pivots into style and
    content. `warnings` are those from reading the inputs.
    """
    models, seed, fit = scorers.models, scorers.options.seed, scorers.aggregate_fit()
    if taken := {COPY, RANDOM} & {system.name for system in systems}:
        raise InputError(f"{quoted(min(taken))} is the name of a control. Choose another.")
    systems = with_targets(systems, models.corpus, seed, models.judge)
    checks = [w for system in systems for w in check_system(corpus, system, models.lexicon)]
    pairs = pd.concat([system.pairs for system in systems], ignore_index=True)
    pairs = pairs[["system", "id", "source", "output", "target"]]
    rewrites = pairs[pairs["system"].isin(human)]
    pairs = sample.take(pairs, seed) if sample else pairs
    with_controls = leaderboard.with_controls(pairs, models.real, corpus.classes, seed)
    scored = scorers.score_pairs(with_controls, fit)
    roles = pivot_roles.split_pivots(rewrites, models.pivots)
    if len(rewrites):
        content = set(roles.loc[roles["role"] == "content", "word"])
        scored["by_content"] = pivot_roles.needs_content_change(scored, content, models.judge)
    own, gaps = own_columns(scored, scorers.resources.scores)
    scored = pd.concat([scored, own], axis=1)
    measures = Measures(scored, list(own))
    intervals = leaderboard.system_intervals(scored, measures, seed)
    ranked = leaderboard.rank_systems(scored, intervals)
    comparisons = leaderboard.compare_systems(scored, measures, list(ranked.index), seed)
    sentences = scored[~scored["control"]].drop(columns="control")
    notes = [*warnings, *checks, *models.warnings, *_fit_warnings(scorers, fit), *gaps]
    notes += leaderboard.ranking_warnings(pairs, ranked, comparisons)
    signature = Signature.of(
        scorers.options,
        **scorers.digests(),
        score=f"f-{fit.digest()[:8]}" if fit else "j",
        sample=sample and sample.size,
        # Their order counts, since it decides which random sentence the control gives each.
        tasks=pairs[["source", "target"]].drop_duplicates(ignore_index=True).reset_index(),
        human=rewrites[["source", "output", "target"]] if len(rewrites) else None,
        own_scores=None if own.empty else own.reset_index(),
    )
    return EvaluationResult(
        systems=ranked,
        intervals=intervals,
        comparisons=comparisons,
        sentences=sentences[list(dict.fromkeys([*FIRST_COLUMNS, *sentences]))],
        pivot_roles=roles,
        scorers={
            "set": scorers.options.scorers,
            "models": scorers.options.models,
            "recipe": scorers.recipe,
            "score": "f" if fit else "j",
            "fitted_to": fit.credit if fit else "",
            "judge_accuracy": models.judge.accuracy,
            "panel_accuracy": scorers.panel_accuracy,
            "real_perplexity": scorers.real_perplexity,
            "style_words": len(scorers.resources.style_words),
        },
        own_scores=list(own),
        warnings=list(dict.fromkeys(notes)),
        signature=str(signature),
    )


def _fit_warnings(scorers: Scorers, fit: AggregateFit | None) -> list[str]:
    if fit is None:
        return [
            "No fit is shipped for these scorers, so `score` is J, which is not fitted to people. "
            "Make a fit with `pivots preferences`."
        ]
    # A shipped fit is meant for any corpus, and every result says what it was fitted to.
    warning = scorers.resources.fit and fit.corpus_warning(scorers.models.digest)
    return [warning] if warning else []
