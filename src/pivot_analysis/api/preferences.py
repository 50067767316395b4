"""The work behind `pivots preferences`: sampling pairs for raters, and fitting to their answers."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.api.inputs import Train, read_inputs
from pivot_analysis.audit.checks import check_system
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.evaluation.files import load_resources
from pivot_analysis.evaluation.human.preferences import sample_comparisons
from pivot_analysis.evaluation.human.refit import ScoredPreferences
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.options import options_from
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
    options = options_from(ScorerOptions, keywords)
    read = load_corpus(train, options_from(CorpusOptions, keywords), seed=options.seed)
    scorers = Scorers.fit(read.corpus, key["source"], options, load_resources(options), progress)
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
        [*read.warnings, *scorers.models.warnings],
    )
