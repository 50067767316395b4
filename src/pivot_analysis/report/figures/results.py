"""One figure each for the results of `analyze_corpus` and `audit_systems`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pivot_analysis.report.figures.style import COLOURS, MUTED, colour, short


def recall_histogram(histogram: pd.DataFrame, classes: list[str]) -> Figure:
    """The paper's precision-recall histogram."""
    figure = Figure(figsize=(5.5, 3.2), layout="constrained")
    axes, width = figure.subplots(), 0.1 / (len(classes) + 1)
    bars = [
        axes.bar(rows["bin"] + (i + 1) * width, rows["recall"], width, color=colour(i))
        for i, rows in enumerate(histogram[histogram["class"] == name] for name in classes)
    ]
    axes.set(xlabel="Precision of the pivots", ylabel="Recall", xlim=(0.5, 1), ylim=(0, 1))
    figure.legend([each[0] for each in bars], [*map(short, classes)], loc="outside right upper")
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
