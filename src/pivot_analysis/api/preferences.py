"""The work behind `pivots preferences`: sampling pairs for raters, and fitting to their answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.api.inputs import read_inputs
from pivot_analysis.api.training import Train, read_training
from pivot_analysis.audit.checks import check_system
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.evaluation.files import load_resources, scorer_options
from pivot_analysis.evaluation.human.preferences import sample_comparisons
from pivot_analysis.evaluation.human.refit import ScoredPreferences
from pivot_analysis.evaluation.judge_accuracy import judge_facts
from pivot_analysis.evaluation.scorers.resources import SCALING
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.report.out_folder import staged
from pivot_analysis.report.rating_files import FIT_FILES


def sample_preferences(
    train: Train, systems: Mapping[str, Any], size: int, keywords: Mapping[str, Any]
) -> tuple[pd.DataFrame, list[Reading], list[str]]:
    """The key of a sheet of `size` comparisons, how the inputs were read, and any warnings."""
    read, seed = read_inputs(train, systems, keywords), keywords["seed"]
    unseen, _ = read.corpus.hold_out(pd.concat([each.pairs["source"] for each in read.systems]))
    filled = with_targets(read.systems, unseen, seed)
    checks = [warning for system in filled for warning in check_system(read.corpus, system)]
    pairs = pd.concat([system.pairs for system in filled], ignore_index=True)
    return sample_comparisons(pairs, size, seed), read.readings, [*read.warnings, *checks]


def fit_preferences(
    train: Train,
    key: pd.DataFrame,
    answers: pd.DataFrame,
    pool: Sequence[Path],
    folder: Path,
    keywords: Mapping[str, Any],
    progress: Callable[[str], None],
) -> tuple[dict[str, Any], list[Reading], list[str]]:
    """Write `FIT_FILES`. Returns a summary, how the inputs were read, and any warnings."""
    others = [ScoredPreferences.load(path) for path in pool]
    recipe = others[0].recipe if others else {}
    options = scorer_options(keywords, recipe)
    read = read_training(train, keywords)
    # Pooled preferences hold scores and no outputs, so the new ones must be scaled as they were.
    resources = replace(load_resources(options), scaling=recipe.get("scaling", SCALING))
    scorers = Scorers.fit(read.corpus, key["source"], options, resources, progress, read.written)
    own = ScoredPreferences.score(scorers, key, answers, Path(read.name).name)
    pooled = own.pooled(others)
    fit = pooled.fit(f"{len(pooled.table):,} preferences of your own raters")
    summary = {"t": fit.t, "held_out": pooled.held_out(options.seed), "fit": folder / "fit.json"}
    with staged(folder, FIT_FILES, [each.file for each in read.readings]) as stage:
        fit.save(stage / "fit.json")
        own.save(stage / "preferences.json")
    return (
        summary,
        [*read.readings, *scorers.resources.readings],
        [*read.warnings, *judge_facts(scorers, key)[1], *scorers.resources.warnings],
    )
