"""The figure of an analysis, an audit and an evaluation."""

import io

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from pivot_analysis.evaluation.result import EvaluationResult, ranking_measure
from pivot_analysis.report.figures.style import COLOURS, MUTED, colour, paper_style, short
from pivot_analysis.report.formats import show
from pivot_analysis.report.methods import leaderboard_measures

_MAX_NAMED = 30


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
    """Style against similarity with their intervals, or else self-BLEU. Points are numbered."""
    systems, intervals = evaluation.systems, evaluation.intervals
    measures, ranked = leaderboard_measures(evaluation), ranking_measure(systems)
    upward = next(measures[key] for key in ("acc", "style_score", "bleu") if key in measures)
    systems = systems.dropna(subset=["sim", upward.key])
    height = max(3.6, 0.16 * min(len(systems), _MAX_NAMED) + 0.6)
    figure = Figure(figsize=(6.8, height), layout="constrained")
    axes, bounds = figure.subplots(), intervals.set_index(["system", "metric"])
    handles = []
    for rank, (name, row) in enumerate(systems.iterrows(), start=1):
        ink = MUTED if row["control"] else COLOURS[1]
        across, up = (bounds.loc[(name, metric), ["low", "high"]] for metric in ("sim", upward.key))
        axes.plot(across, [row[upward.key]] * 2, [row["sim"]] * 2, up, color=ink, lw=0.8, alpha=0.6)
        shape = "square,pad=0.25" if row["control"] else "circle,pad=0.2"
        box = {"boxstyle": shape, "facecolor": ink, "edgecolor": "white", "linewidth": 0.5}
        look = {"color": "white", "size": 6, "ha": "center", "va": "center", "bbox": box}
        axes.text(row["sim"], row[upward.key], str(rank), look, zorder=100 - rank / len(systems))
        label = f"{rank}  {short(name, 26)}" + (f" ({show(row[ranked], '.3f')})" if ranked else "")
        handles.append(Line2D([], [], linestyle="", label=label))
    axes.set(xlabel="Similarity", ylabel=upward.label)
    if upward.is_share:
        axes.set_ylim(-0.05, 1.05)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    figure.legend(
        handles=handles[:_MAX_NAMED],
        loc="outside right upper",
        handlelength=0,
        title=measures[ranked].label if ranked else "",
        fontsize=7,
        labelspacing=0.35,
    )
    return figure


def tradeoff_png(evaluation: EvaluationResult) -> bytes:
    """The figure as PNG data, for a page."""
    with paper_style(), io.BytesIO() as buffer:
        tradeoff(evaluation).savefig(buffer, format="png", dpi=130)
        return buffer.getvalue()
