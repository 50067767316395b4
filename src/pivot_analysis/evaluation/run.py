"""The evaluation of a set of systems. The command line, the API and the workflow all call this."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.checks import check_system
from pivot_analysis.audit.cleaning import KEPT_TEXTS
from pivot_analysis.audit.difficulty import difficulty_columns, strong_lexicon, surviving_pivots
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation import leaderboard, pivot_roles, references, withholding
from pivot_analysis.evaluation.aggregate.fitting import AggregateFit
from pivot_analysis.evaluation.controls import sample_sources, with_controls
from pivot_analysis.evaluation.facts import scorer_facts, scorer_warnings
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.own_scores import Scorer, ScoreTable, own_columns
from pivot_analysis.evaluation.pairs import as_measured, as_written, with_judged_targets
from pivot_analysis.evaluation.result import COPY, PADDED, RANDOM, SURVIVORS, EvaluationResult
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import quoted
from pivot_analysis.signature import Signature

_READ = ["system", "id", "source", "output", "target", "references", "failed"]
_READ += [*KEPT_TEXTS, "source_class"]
_RESERVED = ["pairs", "missing", "flagged", "by_content", "references", "intervals", "survivors"]
_RESERVED += ["with_pivots", "without_pivots"]
FIRST_COLUMNS = ["system", "source", "output", "acc", "sim", "pp", "score"]


def run_evaluation(
    corpus: Corpus,
    systems: Sequence[System],
    scorers: Scorers,
    *,
    human: Collection[str] = (),
    scores: Mapping[str, Scorer] | list[ScoreTable] | None = None,
    sample: int | None = None,
    warnings: Sequence[str] = (),
) -> EvaluationResult:
    """Check, score and rank the systems, with `scorers` that were trained on `corpus`.

    `human` names the systems that are people's rewrites, which decide the roles of the pivots
    that they meet. `scores` are the user's own. `sample` limits the sources of each system, and
    `warnings` are those from reading the inputs.
    """
    models, seed, fit = scorers.models, scorers.options.seed, scorers.aggregate_fit()
    if taken := {COPY, PADDED, RANDOM} & {system.name for system in systems}:
        raise InputError(f"{quoted(min(taken))} is the name of a control. Choose another.")
    systems = as_measured(systems, scorers.recipe)
    stated = pd.concat([system.pairs for system in systems], ignore_index=True)
    systems = with_judged_targets(systems, scorers)
    pairs = pd.concat([system.pairs for system in systems], ignore_index=True).filter(_READ)
    rewrites = pairs[pairs["system"].isin(human) & ~pairs["failed"]]
    pairs = sample_sources(pairs, sample) if sample else pairs
    faults = withholding.find_faults(scorers, stated, stated.loc[pairs.index])
    aligned = rewrites[~rewrites["system"].isin(withholding.lacking(faults, "bleu"))]
    roles = pivot_roles.decide_roles(models, stated["source"], aligned)
    scorers = scorers.with_roles(roles)
    scored, own, gaps = _score(with_controls(pairs, models), scorers, fit, scores or [])
    # Estimates would undo the words that people write in place of style pivots.
    decided = roles[roles["decided_by"] != "signals"] if len(aligned) else roles
    content = set(decided.loc[decided["role"] == "content", "word"])
    if (content or len(aligned)) and models.judge and scorers.judge:
        content |= models.protected
        scored["by_content"] = pivot_roles.needs_content_change(scored, content, models.judge)
    difficulty, survivors = _hard_cases(scored, scorers, faults)
    scored = scored.join(difficulty)
    facts = scorer_facts(scorers, fit, stated)
    if "references" in scored:
        counts, facts["sacrebleu"] = references.reference_counts(scored)
        scored = scored.join(counts)
        lacking = ~pairs["references"].map(bool)
        facts["without_references"] = int(lacking.groupby(pairs["system"]).sum().max())
    whole, scored = scored, withholding.withhold(scored, faults)
    facts["withheld"] = withholding.reasons(faults, len(systems))
    hidden = ["control", "source_class", "references", *references.COUNTS]
    sentences = as_written(scored[~scored["control"]]).drop(columns=hidden, errors="ignore")
    flagged = [system.name for system in systems if system.flagged]
    if len(systems) > 1:  # The workflow's baseline competes only where it is alone.
        scored["control"] |= scored["system"].isin([s.name for s in systems if s.built_in])
    ranked = leaderboard.standings(scored, list(own), seed, flagged)
    ranked.systems.attrs["withheld"] = withholding.withheld_measures(whole, scored, list(own))
    checks = [warning for system in systems for warning in check_system(corpus, system)]
    notes = [*warnings, *checks, *facts["withheld"], *scorer_warnings(scorers, fit), *gaps]
    referenced = pairs.filter(["source", "references"]).drop_duplicates()
    signature = Signature.of(
        scorers.options,
        **scorers.digests(),
        score=fit and f"f-{fit.digest()[:8]}",
        sample=sample,
        tasks=pairs[["source", "target"]].drop_duplicates(),
        human=rewrites[["source", "output", "target"]] if len(rewrites) else None,
        references=referenced if "references" in pairs else None,
        own_scores=None if own.empty else own.reset_index(),
    )
    return EvaluationResult(
        ranked.systems,
        ranked.intervals,
        ranked.comparisons,
        sentences=sentences[list(dict.fromkeys([*FIRST_COLUMNS, *sentences]))],
        pivot_roles=roles[roles["sources"] > 0],
        survivors=survivors,
        scorers=facts,
        own_scores=list(own),
        warnings=list(dict.fromkeys([*notes, *ranked.warnings])),
        signature=str(signature),
        scored=scored,
    )


def _hard_cases(
    scored: pd.DataFrame, scorers: Scorers, faults: withholding.Faults
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Whether each source that the judge has right holds strong pivots, and those that survive."""
    difficulty, survivors = scored[[]], pd.DataFrame(columns=SURVIVORS)
    if not (scorers.models.lexicon and scorers.judge and scored["acc"].notna().any()):
        return difficulty, survivors
    strong = strong_lexicon(scorers.models.lexicon)
    pairs = Pairs.encode(scorers.models.corpus, scored, tokenized=False)
    codes, sources = pd.factorize(scored["source"])
    before = scorers.judge(list(sources)).chosen[codes]
    difficulty = difficulty_columns(pairs, strong, before, scored["acc"].to_numpy() == 1)
    names = scored["system"].astype(object).mask(scored["control"])
    names = names.mask(names.isin(withholding.lacking(faults, "with_pivots")))
    found = [
        surviving_pivots(pairs.take(np.flatnonzero(names == name)), strong).assign(system=name)
        for name in names.dropna().unique()
    ]
    survivors = pd.concat(found, ignore_index=True)[SURVIVORS] if found else survivors
    return difficulty.drop(columns="success"), survivors


def _score(
    pairs: pd.DataFrame, scorers: Scorers, fit: AggregateFit | None, given: Any
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The pairs with all their scores, the user's own among those, and warnings about these."""
    is_needed = any(scorer.kind == "column" for scorer in scorers.recipe.aspects.values())
    early, gaps = own_columns(as_written(pairs), given) if is_needed else (pd.DataFrame(), [])
    scored = scorers.score_pairs(pairs, fit, early.to_dict("series"))
    # A score of the user's must not pass for a measure, also for one that this run lacks.
    taken = list(dict.fromkeys([*scored, *all_measures(), *_RESERVED]))
    if is_needed:
        own = early.rename(columns=lambda name: f"own_{name}" if name in taken else name)
    else:
        own, gaps = own_columns(as_written(scored.reindex(columns=taken)), given)
    return pd.concat([scored, own], axis=1), own, gaps
