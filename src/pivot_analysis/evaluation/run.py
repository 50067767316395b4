"""The evaluation of a set of systems. The command line, the API and the workflow all call this."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.checks import check_pairs, in_training_data
from pivot_analysis.audit.cleaning import cleaned, failed_outputs
from pivot_analysis.audit.difficulty import difficulty_columns, strong_lexicon, surviving_pivots
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation import leaderboard, pivot_roles, references, withholding
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.controls import sample_sources, with_controls
from pivot_analysis.evaluation.identity import correction_notes
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.own_scores import Scorer, ScoreTable, own_columns
from pivot_analysis.evaluation.recipe import Recipe
from pivot_analysis.evaluation.result import COPY, PADDED, RANDOM, SURVIVORS, EvaluationResult
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.evaluation.self_tests import judge_accuracy
from pivot_analysis.inputs.pairs import System
from pivot_analysis.measures import Measure
from pivot_analysis.messages import quoted
from pivot_analysis.signature import Signature

_READ = ["system", "id", "source", "output", "target", "references", "failed"]
_READ += ["written_source", "written_output", "unwrapped"]
_RESERVED = ["pairs", "missing", "by_content", "references", "intervals", "survivors"]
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
    facts = _facts(scorers, fit, stated)
    if "references" in scored:
        counts, facts["sacrebleu"] = references.reference_counts(scored)
        scored = scored.join(counts)
        lacking = ~pairs["references"].map(bool)
        facts["without_references"] = int(lacking.groupby(pairs["system"]).sum().max())
    whole, scored = scored, withholding.withhold(scored, faults)
    facts["withheld"] = withholding.reasons(faults, len(systems))
    hidden = ["control", "references", *references.COUNTS]
    sentences = as_written(scored[~scored["control"]]).drop(columns=hidden, errors="ignore")
    ranked = leaderboard.standings(scored, list(own), seed)
    ranked.systems.attrs["withheld"] = _withheld_measures(whole, scored, list(own))
    checks = [warning for system in systems for warning in _checks(corpus, system)]
    notes = [*warnings, *checks, *facts["withheld"], *_scorer_warnings(scorers, fit), *gaps]
    signature = Signature.of(
        scorers.options,
        **scorers.digests(),
        score=fit and f"f-{fit.digest()[:8]}",
        sample=sample,
        tasks=pairs[["source", "target"]].drop_duplicates(),
        human=rewrites[["source", "output", "target"]] if len(rewrites) else None,
        references=pairs[["source", "references"]].drop_duplicates()
        if "references" in pairs
        else None,
        own_scores=None if own.empty else own.reset_index(),
    )
    return EvaluationResult(
        *ranked,
        sentences=sentences[list(dict.fromkeys([*FIRST_COLUMNS, *sentences]))],
        pivot_roles=roles[roles["sources"] > 0],
        survivors=survivors,
        scorers=facts,
        own_scores=list(own),
        warnings=list(dict.fromkeys([*notes, *leaderboard.ranking_warnings(pairs, ranked)])),
        signature=str(signature),
        scored=scored,
    )


def as_measured(systems: Sequence[System], recipe: Recipe) -> list[System]:
    """The systems with their `failed` outputs marked. Only our own scorers take them `cleaned`."""
    if not recipe.is_literal:
        return [*map(cleaned, systems)]
    found = []
    for system in systems:
        failed = failed_outputs(system.pairs["source"], system.pairs["output"])
        found.append(replace(system, pairs=system.pairs.assign(failed=failed)))
    return found


def as_written(scored: pd.DataFrame) -> pd.DataFrame:
    """Scored pairs with the texts that were given in place of those that were measured."""
    if "written_source" not in scored:
        return scored
    texts = {side: scored[f"written_{side}"].fillna(scored[side]) for side in ("source", "output")}
    return scored.assign(**texts).drop(columns=["written_source", "written_output", "unwrapped"])


def _checks(corpus: Corpus, system: System) -> list[str]:
    pairs = Pairs.encode(corpus, system.pairs, system.tokenized)
    seen = 0 if system.rewrites_test else int(in_training_data(corpus, pairs).sum())
    return [*system.warnings, *(f"{system.name}: {note}" for note in check_pairs(pairs, seen))]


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
    before = scorers.judge(list(sources)).chosen[codes] == pairs.target
    difficulty = difficulty_columns(pairs, strong, before, scored["acc"].to_numpy() == 1)
    names = scored["system"].astype(object).mask(scored["control"])
    names = names.mask(names.isin(withholding.lacking(faults, "with_pivots")))
    found = [
        surviving_pivots(pairs.take(np.flatnonzero(names == name)), strong).assign(system=name)
        for name in names.dropna().unique()
    ]
    survivors = pd.concat(found, ignore_index=True)[SURVIVORS] if found else survivors
    return difficulty.drop(columns="success"), survivors


def _withheld_measures(whole: pd.DataFrame, kept: pd.DataFrame, own: Sequence[str]) -> list[str]:
    """The measures that have values for fewer pairs in `kept`."""
    if whole.count().equals(kept.count()):
        return []

    def gaps(measure: Measure, scored: pd.DataFrame) -> int:
        return int(np.isnan(measure.terms(scored)).any(axis=0).sum())

    present = (m for m in all_measures(own).values() if (m.column or m.key) in whole)
    return [measure.key for measure in present if gaps(measure, kept) > gaps(measure, whole)]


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


def with_judged_targets(systems: Sequence[System], scorers: Scorers) -> list[System]:
    """`with_targets`, where the judge behind `acc` says which class a source has."""
    if not scorers.classes:
        return list(systems)
    classes, judged = np.array(scorers.classes, object), []
    for system in systems:
        pairs = system.pairs.astype({"source_class": object})
        unknown = pairs["target"].isna() & pairs["source_class"].isna()
        if scorers.judge and unknown.any():
            verdicts = scorers.judge(list(pairs.loc[unknown, "source"]))
            pairs.loc[unknown, "source_class"] = classes[verdicts.probabilities.argmax(axis=1)]
        judged.append(replace(system, pairs=pairs))
    return with_targets(judged, scorers.models.corpus, 0)


def _facts(scorers: Scorers, fit: AggregateFit | None, pairs: pd.DataFrame) -> dict[str, Any]:
    """What a result says of its scorers."""
    accuracy, tested, tested_on = judge_accuracy(scorers, pairs)
    models = {role: scorers.runner.model(use) for role, use in scorers.uses.items()}
    facts: dict[str, Any] = {
        "set": scorers.recipe.name,
        "models": {role: model.name for role, model in models.items()},
        "revisions": {model.name: model.revision for model in models.values()},
        "methods": scorers.methods,
        "joint": scorers.recipe.joint,
        "recipe": scorers.identity,
        "score": "f" if fit else None,
        "fitted_to": fit.credit if fit else "",
        "seed": scorers.options.seed,
        "style_words": len(scorers.resources.style_words),
        "meaning": None,
        "surface": [],
        "panel_accuracy": np.nan,
        "real_perplexity": np.nan,
        "chosen_by_language": scorers.resources.by_language,
        "judge": None,
        "judge_accuracy": accuracy.value,
        "judge_interval": [accuracy.low, accuracy.high],
        "judge_sentences": tested,
        "judge_tested_on": tested_on,
        "sacrebleu": {},
    }
    return facts | {k: v for each in scorers.aspects.values() for k, v in each.facts.items()}


def _scorer_warnings(scorers: Scorers, fit: AggregateFit | None) -> list[str]:
    warnings = [warning for each in scorers.aspects.values() for warning in each.warnings]
    if not scorers.aspects["style"].method:
        return [
            "Without --train or --style-model, style is not measured and systems are not ranked. "
            f"--train would add style accuracy, {'perplexity, ' * bool(warnings)}J, the fitted "
            "score, and two more controls."
        ]
    warnings += scorers.warnings
    if fit is None and not scorers.recipe.is_literal:
        warnings.append(
            "No fit applies to these scorers, so there is no `score`, and systems are ranked by J. "
            "Make a fit with `pivots preferences`."
        )
    # A shipped fit is meant for any corpus, and every result says what it was fitted to.
    if own := scorers.resources.fit:
        effect = "Its curves are applied to today's corrected aspects."
        warnings += own.corpus_warnings(scorers.models.digest)
        warnings += correction_notes(own.recipe, scorers.identity, "The fit", effect)
    return warnings
