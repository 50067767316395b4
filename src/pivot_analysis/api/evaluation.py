"""`evaluate_systems`: style, similarity, fluency, and one score fitted to people."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pivot_analysis.api.reading import SystemsCall, Training, read_training
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.options import ScorerOptions, default_cache
from pivot_analysis.evaluation.own_scores import OwnScores, load_scores
from pivot_analysis.evaluation.pairs import as_measured
from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.evaluation.run import run_evaluation
from pivot_analysis.evaluation.scorers.label_judge import own_classes
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.scorers.resources import Resources, load_resources
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.pairs import System, with_given_index
from pivot_analysis.inputs.references import with_references
from pivot_analysis.inputs.systems import load_systems
from pivot_analysis.messages import listing, quoted
from pivot_analysis.options import option, options_from, takes
from pivot_analysis.report.formats import notebook_html, notebook_text
from pivot_analysis.report.results_table import ResultsTable, results_table
from pivot_analysis.storage import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Evaluation(EvaluationResult):
    """The scores of some systems. A notebook shows its answer and its `table`."""

    def table(
        self, columns: Sequence[str] | None = None, by_direction: bool = False
    ) -> ResultsTable:
        """The table for a paper. It has `to_latex()`, `to_markdown()` and `to_frame()`.

        Args:
            columns: Measures, by their names in `systems`. `NAME:min` says that less is better.
            by_direction: Whether each target class gets its own columns.
        """
        return results_table(self, columns, by_direction)

    def plot(self) -> Figure:
        """Style accuracy against similarity, as a matplotlib figure."""
        from pivot_analysis.report.figures.results import tradeoff
        from pivot_analysis.report.figures.style import for_notebook  # It is slow to load.

        return for_notebook(lambda: tradeoff(self))

    def save(
        self, folder: StrPath, columns: Sequence[str] | None = None, by_direction: bool = False
    ) -> list[str]:
        """Write what `--out` writes, and return the files' names.

        Args:
            folder: Where to write. It is created if need be.
            columns: The measures in the table for a paper, as for `table`.
            by_direction: Whether each target class gets its own columns there.
        """
        from pivot_analysis.report.out_files import write_evaluation  # It is slow to load.

        return write_evaluation(folder, self, self.table(columns, by_direction))

    def __repr__(self) -> str:
        return notebook_text(self.answer, self.warnings)

    def _repr_html_(self) -> str:
        return notebook_html(self.answer, [self.table().to_html()], self.warnings)


@dataclass(frozen=True, kw_only=True)
class RankingOptions:
    """What is known of the systems besides their outputs."""

    references: Any = option(
        None,
        "people's rewrites: a line for each source, or a table with source and reference",
        metavar="FILE",
        nargs="+",
        action="extend",
    )
    human: str | None = option(
        None, "the system that is people's rewrites, to split the pivots", metavar="NAME"
    )
    scores: OwnScores = option(
        None,
        "a table of source, output and your own scores; may be repeated",
        metavar="FILE",
        type=Path,
        action="append",
    )


@dataclass(frozen=True, kw_only=True)
class StoredOptions:
    """Files that earlier commands wrote."""

    fit: StrPath | None = option(
        None, "from `pivots preferences fit` (default: the shipped fit)", metavar="FILE", type=Path
    )
    lexicon: StrPath | None = option(
        None, "pivots from `pivots analyze --out`", metavar="FILE", type=Path
    )


@dataclass(frozen=True)
class EvaluateCall(SystemsCall, RankingOptions, StoredOptions, ScorerOptions):
    """The arguments of `evaluate_systems`."""

    def resources(self) -> Resources:
        """The recipe, and the files that the scorers need."""
        return load_resources(options_from(ScorerOptions, vars(self)), self.lexicon, self.fit)


@takes(EvaluateCall)
def evaluate_systems(call: EvaluateCall) -> Evaluation:
    """Score and rank systems. Without `train` or a `style_model`, style is not measured."""
    resources = call.resources()
    runner = ModelRunner(call.device, default_cache(), call.tell)
    parsed: dict[str, Table] = {}
    training = read_classes(call, resources, runner, lambda: _all_pairs(call, parsed))
    systems = as_measured(read_rewrites(call, training, parsed), resources.recipe)
    call.tell("Training the scorers")
    sources = pd.concat([system.pairs["source"] for system in systems])
    scorers = Scorers.fit(training.corpus, sources, resources, runner, training.written)
    call.tell("Scoring")
    return evaluate(call, training, systems, scorers)


def read_classes(
    call: EvaluateCall, resources: Resources, runner: ModelRunner, pairs: Callable[[], pd.DataFrame]
) -> Training:
    """The labelled data, or without any an empty corpus with the classes of any judge."""
    if call.train is not None:
        options = options_from(CorpusOptions, vars(call))
        return read_training(call.train, options, call.seed, progress=call.tell)
    if call.vectors or (resources.options.mask == "corpus" and not call.lexicon):
        raise InputError("--vectors and --mask corpus need --train.")
    style, classes = resources.recipe.style, list[str]()
    if style.model and style.needs_classes:
        classes = [*map(str, call.classes or own_classes(style, runner, pairs))]
        if len(classes) < 2:
            raise InputError(
                f"The style model is only known to give {listing(classes)}. Map all its labels "
                "with --style-labels, or name the classes with --classes."
            )
    return Training(Corpus.from_texts({}, classes))


def _all_pairs(call: EvaluateCall, parsed: dict[str, Table]) -> pd.DataFrame:
    systems = load_systems(call.systems, [], options_from(PairOptions, vars(call)), parsed)
    return pd.concat([system.pairs for system in systems])


def read_rewrites(call: EvaluateCall, training: Training, parsed: dict[str, Table]) -> list[System]:
    """The systems, with any references."""
    options = options_from(PairOptions, vars(call))
    systems = load_systems(call.systems, training.corpus.classes, options, parsed)
    names = [system.name for system in systems]
    if call.human is not None and call.human not in names:
        raise InputError(f"--human {quoted(call.human)} is none of the systems {listing(names)}.")
    if call.references is None:
        if call.reference_column:
            raise InputError("--reference-column names a column of --references. Give those too.")
        return systems
    return with_references(systems, call.references, training.corpus.classes, options)


def evaluate(
    call: EvaluateCall, training: Training, systems: Sequence[System], scorers: Scorers
) -> Evaluation:
    """Run the evaluation, and record how each file was read."""
    scores = load_scores(call.scores, call)
    human = [call.human] if call.human else []
    result = run_evaluation(
        training.corpus, systems, scorers, human=human, scores=scores, warnings=training.warnings
    )
    tables = [each.reading for each in scores] if isinstance(scores, list) else []
    readings = [*training.readings_with(systems), *scorers.resources.readings, *tables]
    sentences = with_given_index(result.sentences, systems)
    return replace(Evaluation(**vars(result)), readings=readings, sentences=sentences)
