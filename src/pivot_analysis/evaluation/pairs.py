"""The pairs of an evaluation, as they are measured and as they were written."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from pivot_analysis.audit.cleaning import KEPT_TEXTS, cleaned, failed_outputs
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.evaluation.recipe import Recipe
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.pairs import System


def as_measured(systems: Sequence[System], recipe: Recipe) -> list[System]:
    """The systems with their `failed` outputs marked. Only our own scorers take them `cleaned`."""
    return [*map(_with_failures if recipe.is_literal else cleaned, systems)]


def _with_failures(system: System) -> System:
    if "failed" in system.pairs:
        return system
    failed = failed_outputs(system.pairs["source"], system.pairs["output"])
    return replace(system, pairs=system.pairs.assign(failed=failed))


def as_written(scored: pd.DataFrame) -> pd.DataFrame:
    """Scored pairs with the texts that were given in place of those that were measured."""
    if "written_source" not in scored:
        return scored
    texts = {side: scored[f"written_{side}"].fillna(scored[side]) for side in ("source", "output")}
    return scored.assign(**texts).drop(columns=KEPT_TEXTS)


def with_judged_targets(systems: Sequence[System], scorers: Scorers) -> list[System]:
    """`with_targets`, where the judge behind `acc` says which class a source has."""
    judge = scorers.judge
    classify = (lambda texts: judge(texts).probabilities) if judge else None
    return with_targets(systems, scorers.models.corpus, classify)
