"""The `figures` stage: the paper's figures and ours, as PNG and PDF."""

from collections.abc import Iterable
from pathlib import Path

from pivot_analysis.report.figures.correlation import figure3, figure3_swap
from pivot_analysis.report.figures.grids import figure5, thresholds
from pivot_analysis.report.figures.sentences import figure2, figure6, figure7
from pivot_analysis.report.figures.structure import structure
from pivot_analysis.report.figures.style import paper_style, save_figure
from pivot_analysis.report.figures.systems import systems
from pivot_analysis.storage import StrPath
from pivot_analysis.study.results import Results

_DRAWINGS = (
    figure2,
    figure3,
    figure3_swap,
    figure5,
    figure6,
    figure7,
    thresholds,
    systems,
    structure,
)


def write_figures(summary: StrPath, pngs: Iterable[StrPath]) -> None:
    """Draw the figure that each file is named after, as that PNG and as a PDF."""
    results, drawings = Results.load(summary), {draw.__name__: draw for draw in _DRAWINGS}
    with paper_style():
        for path in pngs:
            save_figure(drawings[Path(path).stem](results), path)
