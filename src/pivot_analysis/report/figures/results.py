"""The figure of an analysis, an audit and an evaluation."""

import io

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.figures.labels import name_points
from pivot_analysis.report.figures.style import COLOURS, INK, MUTED, colour, paper_style, short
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
    """Style, or else self-BLEU, against similarity, with their intervals and the systems' names."""
    measures = leaderboard_measures(evaluation)
    upward = next(measures[key] for key in ("acc", "style_score", "bleu") if key in measures)
    systems = evaluation.systems.dropna(subset=["sim", upward.key])
    systems = systems.sort_values("control", ascending=False, kind="stable")
    figure = Figure(figsize=(6.8, 3.6 if len(systems) < 12 else 5), layout="constrained")
    axes, bounds = figure.subplots(), evaluation.intervals.set_index(["system", "metric"])
    for name, row in systems.iterrows():
        ink, shape = (MUTED, "s") if row["control"] else (COLOURS[1], "o")
        across, up = (bounds.loc[(name, metric), ["low", "high"]] for metric in ("sim", upward.key))
        axes.plot(
            across, [row[upward.key]] * 2, [row["sim"]] * 2, up, color=ink, lw=1.2, alpha=0.25
        )
        axes.plot(
            row["sim"], row[upward.key], shape, color=ink, ms=5, mec="white", mew=0.5, zorder=3
        )
    axes.set(xlabel="Similarity", ylabel=upward.label)
    axes.margins(0.12)
    if upward.is_share:
        axes.set_ylim(-0.08, 1.08)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.2)
    named = systems[:_MAX_NAMED]
    if len(named) < len(systems):
        axes.set_title(f"The first {(~named['control']).sum()} systems are named")
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    inks = [MUTED if is_control else INK for is_control in named["control"]]
    points = systems[["sim", upward.key]].to_numpy(float)
    name_points(axes, points, [*map(_both_ends, named.index)], inks)
    return figure


def _both_ends(name: str) -> str:
    """A long name without its middle, since the runs of one model often differ only at the end."""
    line = escape_terminal(name)
    return line if len(line) <= 28 else f"{line[:13]}…{line[-14:]}"


def tradeoff_png(evaluation: EvaluationResult) -> bytes:
    """The figure as PNG data, for a page."""
    with paper_style(), io.BytesIO() as buffer:
        tradeoff(evaluation).savefig(buffer, format="png", dpi=130)
        return buffer.getvalue()
