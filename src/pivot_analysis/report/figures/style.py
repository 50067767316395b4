"""What all figures share: their style, and how they are saved."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.storage import StrPath, atomic_path

# Okabe and Ito's colours come first: they stay apart under the common kinds of colour blindness.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b61c9", "#6b7280")
INK, MUTED = "#1b2130", "#5b6475"
KIND_COLOURS = {  # as in page.css
    **{"kind_copy": "#b8bec9", "kind_pivot_swap": "#56b4e9", "kind_reworded": "#4cc0a0"},
    **{"kind_unparsed": "#d9cf7a", "kind_restructured": "#e69f00", "kind_low_overlap": "#cc79a7"},
}
_FALLBACK_FONTS = ("Noto Sans CJK SC", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")


def colour(position: int) -> str:
    """The colour of the class or dataset at a position."""
    return COLOURS[position % len(COLOURS)]


def short(text: object, limit: int = 32) -> str:
    """A user's text on one line, cut to fit a label."""
    line = escape_terminal(text)
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


@contextmanager
def paper_style() -> Iterator[None]:
    """The style for drawing and saving. Text is never parsed as mathematics, so `$` stays."""
    installed = set(get_font_names())
    own = {
        "font.family": ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in installed)],
        "text.parse_math": False,
        "text.hinting": "no_hinting",  # so that words are as wide in the PNG as in the PDF
        "pdf.fonttype": 42,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
    settings = {**sns.axes_style("ticks"), **sns.plotting_context("paper", 0.9), **own}
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def for_notebook(draw: Callable[[], Figure]) -> Figure:
    """A figure in the paper's style, which a notebook shows even if pyplot is not loaded."""
    with paper_style():
        figure = draw()
    figure.__class__ = _ShownFigure
    return figure


class _ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        with paper_style(), io.BytesIO() as buffer:
            self.savefig(buffer, format="png", dpi=130)
            return buffer.getvalue()


def label_empty_panel(axes: Axes, reason: str) -> None:
    """Fill a panel that has nothing to show with the reason."""
    axes.text(0.5, 0.5, reason, ha="center", va="center", color=MUTED, transform=axes.transAxes)


def empty_figure(reason: str) -> Figure:
    """A figure that has nothing to show but the reason."""
    figure = Figure(figsize=(7, 0.6))
    figure.text(0.5, 0.5, reason, ha="center", va="center", color=MUTED)
    return figure


def save_figure(figure: Figure, png: StrPath) -> None:
    """Write the PNG, and the PDF beside it."""
    with atomic_path(png) as partial:
        figure.savefig(partial, dpi=150)
    figure.set_layout_engine("none")  # It has been laid out.
    with atomic_path(Path(png).with_suffix(".pdf")) as partial:
        figure.savefig(partial, metadata={"CreationDate": None})
