"""The figure of an analysis, an audit and an evaluation."""

import io

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.measures import Measure
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.figures.labels import largest_crowd, name_points
from pivot_analysis.report.figures.style import COLOURS, MUTED, colour, paper_style, short
from pivot_analysis.report.methods import leaderboard_measures

_MAX_NAMED = 40


def recall_histogram(histogram: pd.DataFrame, classes: list[str]) -> Figure:
    """The paper's precision-recall histogram, with the level that shuffled labels reach."""
    figure = Figure(figsize=(5.5, 3.2), layout="constrained")
    axes, width = figure.subplots(), 0.1 / (len(classes) + 1)
    bars = [
        axes.bar(rows["bin"] + (i + 1) * width, rows["recall"], width, color=colour(i))
        for i, rows in enumerate(histogram[histogram["class"] == name] for name in classes)
    ]
    starts = [patch.get_x() for each in bars for patch in each]
    level = axes.hlines(histogram["shuffled"], starts, np.add(starts, width), color="black")
    axes.set(xlabel="Precision of the pivots", ylabel="Recall", xlim=(0.5, 1), ylim=(0, 1))
    names = [*map(short, classes), "Shuffled labels"]
    figure.legend([*(each[0] for each in bars), level], names, loc="outside right upper")
    return figure


def pivot_shares(systems: pd.DataFrame, intervals: pd.DataFrame) -> Figure:
    """Each system's pivot share with its interval, beside its chance level."""
    figure = Figure(figsize=(5.5, 1.2 + 0.3 * len(systems)), layout="constrained")
    axes, rows = figure.subplots(), np.arange(len(systems))
    share = (
        intervals[intervals["metric"] == "pivot_share"].set_index("system").reindex(systems.index)
    )
    axes.hlines(rows, share["low"], share["high"], color=COLOURS[1])
    axes.plot(share["value"], rows, "o", color=COLOURS[1], label="Measured", clip_on=False)
    axes.plot(systems["pivot_share_chance"], rows, "|", color=MUTED, mew=1.5, ms=9, label="Chance")
    axes.set_yticks(rows, [*map(short, systems.index)])
    axes.set(xlabel="Pivots among the changed words", xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def tradeoff(evaluation: EvaluationResult) -> Figure:
    """Style, or else self-BLEU, against similarity, with their intervals and the systems' names.

    Systems that are too close together to tell apart are named in a second, enlarged panel.
    """
    measures = leaderboard_measures(evaluation)
    upward = next(measures[key] for key in ("acc", "style_score", "bleu") if key in measures)
    systems = evaluation.systems.dropna(subset=["sim", upward.key])
    systems = systems.sort_values("control", ascending=False, kind="stable")
    points = systems[["sim", upward.key]].to_numpy(float)
    in_crowd = largest_crowd(points)
    height = 7.5 if in_crowd.any() else 3.6 if len(systems) < 12 else 5
    figure = Figure(figsize=(6.8, height), layout="constrained")
    panels = [figure.add_subplot(2 if in_crowd.any() else 1, 1, 1)]
    _draw_systems(panels[0], systems, evaluation.intervals, upward)
    if upward.is_share:
        panels[0].set_ylim(-0.08, 1.08)
    if in_crowd.any():
        panels.append(figure.add_subplot(2, 1, 2, title="The shaded part, enlarged"))
        _draw_systems(panels[1], systems, evaluation.intervals, upward)
        margin = 0.3 * np.ptp(points[in_crowd], axis=0) + 0.005
        low, high = points[in_crowd].min(axis=0) - margin, points[in_crowd].max(axis=0) + margin
        panels[1].set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        panels[0].add_artist(Rectangle(low, *(high - low), color=MUTED, alpha=0.15, lw=0))
    is_named = np.arange(len(systems)) < _MAX_NAMED
    if not is_named.all():
        panels[0].set_title(f"The first {(is_named & ~systems['control']).sum()} systems are named")
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    names = np.where(is_named, [*map(_both_ends, systems.index)], "")
    name_points(panels[0], points, np.where(in_crowd, "", names))
    if in_crowd.any():
        name_points(panels[1], points, np.where(in_crowd, names, ""))
    return figure


def _draw_systems(
    axes: Axes, systems: pd.DataFrame, intervals: pd.DataFrame, upward: Measure
) -> None:
    bounds = intervals.set_index(["system", "metric"])
    for name, row in systems.iterrows():
        ink, shape = (MUTED, "s") if row["control"] else (COLOURS[1], "o")
        x, y = row["sim"], row[upward.key]
        across, up = (bounds.loc[(name, metric), ["low", "high"]] for metric in ("sim", upward.key))
        axes.plot(across, [y, y], [x, x], up, color=ink, lw=1.2, alpha=0.2)
        axes.plot(x, y, shape, color=ink, ms=5, mec="white", mew=0.5, zorder=3)
    axes.set(xlabel="Similarity", ylabel=upward.label)
    axes.margins(0.12)
    axes.grid(alpha=0.2)
    if upward.is_share:
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _both_ends(name: str) -> str:
    """A long name without its middle, since the runs of one model often differ only at the end."""
    line = escape_terminal(name)
    return line if len(line) <= 28 else f"{line[:13]}…{line[-14:]}"


def tradeoff_png(evaluation: EvaluationResult) -> bytes:
    """The figure as PNG data, for a page."""
    with paper_style(), io.BytesIO() as buffer:
        tradeoff(evaluation).savefig(buffer, format="png", dpi=130)
        return buffer.getvalue()
