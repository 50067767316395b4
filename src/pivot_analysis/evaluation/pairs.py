"""The pairs of an evaluation, as they are measured and as they were written."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pivot_analysis.audit.cleaning import cleaned, failed_outputs
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.evaluation.recipe import Recipe
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.pairs import System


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
