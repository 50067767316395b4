"""The evaluation of a set of systems. The command line, the API and the workflow all call this."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pivot_analysis.audit.checks import check_system
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation import leaderboard, pivot_roles, references
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.controls import with_controls
from pivot_analysis.evaluation.judge_accuracy import judge_facts
from pivot_analysis.evaluation.own_scores import own_columns
from pivot_analysis.evaluation.result import COPY, PADDED, RANDOM, EvaluationResult
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import listing, quoted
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
    if taken := {COPY, PADDED, RANDOM} & {system.name for system in systems}:
        raise InputError(f"{quoted(min(taken))} is the name of a control. Choose another.")
    judge, doubts = judge_facts(scorers, pd.concat([system.pairs for system in systems]))
    systems = with_judged_targets(systems, scorers)
    checks = [w for system in systems for w in check_system(corpus, system, models.lexicon)]
    pairs = pd.concat([system.pairs for system in systems], ignore_index=True)
    pairs = pairs.filter(["system", "id", "source", "output", "target", "references"])
    rewrites = pairs[pairs["system"].isin(human)]
    pairs = sample.take(pairs, seed) if sample else pairs
    scored = scorers.score_pairs(with_controls(pairs, models, seed), fit)
    roles = pivot_roles.split_pivots(rewrites, models.pivots)
    if len(rewrites) and models.judge:
        content = set(roles.loc[roles["role"] == "content", "word"])
        scored["by_content"] = pivot_roles.needs_content_change(scored, content, models.judge)
    own, gaps = own_columns(scored, scorers.resources.scores)
    scored = pd.concat([scored, own], axis=1)
    sacrebleu: dict[str, str] = {}
    sentences = scored[~scored["control"]].drop(columns=["control", "references"], errors="ignore")
    if "references" in scored:
        counts, sacrebleu = references.reference_counts(
            *(list(scored[c]) for c in ("output", "references"))
        )
        scored = scored.join(counts)
    ranked, intervals, comparisons = leaderboard.standings(scored, list(own), seed)
    notes = [*warnings, *checks, *doubts, *_fit_warnings(scorers, fit), *gaps]
    notes += leaderboard.ranking_warnings(pairs, ranked, comparisons)
    signature = Signature.of(
        scorers.options,
        **scorers.digests(),
        score=f"f-{fit.digest()[:8]}" if fit else "j",
        sample=sample and sample.size,
        # Their order counts, since it decides which random sentence the control gives each.
        tasks=pairs[["source", "target"]].drop_duplicates(ignore_index=True).reset_index(),
        human=rewrites[["source", "output", "target"]] if len(rewrites) else None,
        references=pairs[["source", "references"]].drop_duplicates() if sacrebleu else None,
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
            **judge,
            "meaning": scorers.meaning,
            "surface": scorers.panel.surface.groups if scorers.panel.surface else [],
            "sacrebleu": sacrebleu,
            "seed": seed,
            "panel_accuracy": scorers.panel_accuracy,
            "real_perplexity": scorers.real_perplexity,
            "style_words": len(scorers.resources.style_words),
        },
        own_scores=list(own),
        warnings=list(dict.fromkeys(notes)),
        signature=str(signature),
        scored=scored,
    )


def with_judged_targets(systems: Sequence[System], scorers: Scorers) -> list[System]:
    """`with_targets`, where the judge behind `acc` says which class a source has."""
    classes, judged = np.array(scorers.classes, object), []
    for system in systems:
        pairs = system.pairs.astype({"source_class": object})
        if pairs["target"].isna().any() and len(classes) > 2 and not scorers.models.judge:
            raise InputError(
                f"{system.name}: no target is given, and the judge has the labels "
                f"{listing(classes)}. Add a target column or --target, or name two with --classes."
            )
        if (unknown := pairs["target"].isna() & pairs["source_class"].isna()).any():
            verdicts = scorers.judge(list(pairs.loc[unknown, "source"]))
            pairs.loc[unknown, "source_class"] = classes[verdicts.probabilities.argmax(axis=1)]
        judged.append(replace(system, pairs=pairs))
    return with_targets(judged, scorers.models.corpus, scorers.options.seed)


def _fit_warnings(scorers: Scorers, fit: AggregateFit | None) -> list[str]:
    if scorers.recipe["fluency"] == "none":
        return [
            "Without --train or --language-model the `local` scorers cannot measure fluency. J and "
            "`score` take every output to be fluent, and similarity is chrF."
        ]
    if fit is None:
        return [
            "No fit is shipped for these scorers, so `score` is J, which is not fitted to people, "
            "and which a copy with pivots can top. Make a fit with `pivots preferences`."
        ]
    # A shipped fit is meant for any corpus, and every result says what it was fitted to.
    warning = scorers.resources.fit and fit.corpus_warning(scorers.models.digest)
    return [warning, *scorers.resources.warnings] if warning else scorers.resources.warnings
