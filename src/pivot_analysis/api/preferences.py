"""The work behind `pivots preferences`: sampling pairs for raters, and fitting to their answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.api.reading import Train, read_training
from pivot_analysis.audit.checks import check_system
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.audit.withholding import pairing_fault
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.human.preferences import sample_comparisons
from pivot_analysis.evaluation.human.refit import ScoredPreferences
from pivot_analysis.evaluation.identity import correction_notes, scaling_of
from pivot_analysis.evaluation.options import ScorerOptions, default_cache
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.scorers.resources import load_resources
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.evaluation.withholding import scorer_faults
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import load_systems
from pivot_analysis.options import options_from
from pivot_analysis.report.out_files import FIT
from pivot_analysis.report.out_folder import staged


def sample_preferences(
    train: Train, systems: Mapping[str, Any], size: int, flags: Mapping[str, Any]
) -> tuple[pd.DataFrame, list[Reading], list[str]]:
    """The key of a sheet of `size` comparisons, how the inputs were read, and any warnings."""
    seed = flags["seed"]
    training = read_training(train, options_from(CorpusOptions, flags), seed)
    read = load_systems(systems, training.corpus.classes, options_from(PairOptions, flags))
    unseen, _ = training.corpus.hold_out(pd.concat([each.pairs["source"] for each in read]))
    filled = with_targets(read, unseen)
    for system in filled:
        if fault := pairing_fault(Pairs.encode(unseen, system.pairs, system.tokenized)):
            raise InputError(f"{system.name}: {fault}")
    checks = [warning for system in filled for warning in check_system(training.corpus, system)]
    pairs = pd.concat([system.pairs for system in filled], ignore_index=True)
    key = sample_comparisons(pairs, size, seed)
    return key, training.readings_with(read), [*training.warnings, *checks]


def fit_preferences(
    train: Train,
    key: pd.DataFrame,
    texts: pd.DataFrame,
    pool: Sequence[Path],
    folder: Path,
    flags: Mapping[str, Any],
    progress: Callable[[str], None],
) -> tuple[dict[str, Any], list[Reading], list[str]]:
    """Fit to the decided `texts` of a `key`. Returns a summary, the readings and any warnings."""
    others = [ScoredPreferences.load(path) for path in pool]
    stored = others[0].recipe if others else {}
    options = options_from(ScorerOptions, flags).for_stored(stored)
    training = read_training(train, options_from(CorpusOptions, flags), options.seed)
    # Pooled preferences keep their scores, so the new ones must be scaled as those were.
    resources = replace(load_resources(options), scaling=scaling_of(stored))
    runner = ModelRunner(options.device, default_cache(), progress)
    scorers = Scorers.fit(training.corpus, key["source"], resources, runner, training.written)
    for fault in scorer_faults(scorers, key.drop_duplicates("source").assign(target=None)):
        if fault.covers("score"):
            raise InputError(f"Nothing can be fitted to these scorers, because {fault.reason}")
    own = ScoredPreferences.score(scorers, texts, Path(training.name).name)
    pooled = own.pooled(others)
    fit = pooled.fit(f"{len(pooled.table):,} preferences of your own raters")
    summary = {"t": fit.t, "held_out": pooled.held_out(options.seed), "fit": folder / "fit.json"}
    with staged(folder, FIT, [each.file for each in training.readings]) as stage:
        fit.save(stage / "fit.json")
        own.save(stage / "preferences.json")
    warnings = [*training.warnings, *scorers.warnings]
    for path, other in zip(pool, others, strict=True):
        effect = "Its stored scores are pooled with today's corrected ones."
        warnings += correction_notes(other.recipe, scorers.identity, str(path), effect)
    return summary, [*training.readings, *resources.readings], warnings
