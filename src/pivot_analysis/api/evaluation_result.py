"""What `evaluate_systems` and `Evaluator.evaluate` return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.report.results_table import ResultsTable, results_table
from pivot_analysis.storage import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Evaluation(EvaluationResult):
    """The scores of some systems. A notebook shows it as its `table`."""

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
        from pivot_analysis.report.figures.style import for_notebook  # It is slow to load.
        from pivot_analysis.report.figures.tradeoff import tradeoff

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
        from pivot_analysis.report.evaluation_files import write_evaluation  # It is slow to load.

        return write_evaluation(folder, self, self.table(columns, by_direction))

    def _repr_html_(self) -> str:
        return self.table().to_html(self.warnings)
