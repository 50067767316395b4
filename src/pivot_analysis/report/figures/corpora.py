"""Figures 3 and 5, and the grid of thresholds: how far pivots classify each corpus."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pivot_analysis.messages import show_p
from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.report.figures.style import INK, colour, empty_figure, label_empty_panel, short
from pivot_analysis.report.formats import Number
from pivot_analysis.study.published_values import published_values
from pivot_analysis.study.results import Results

_MARKERS = "osD^vPX*"
_MAX_SHOWN_LOSS = 10
_MAX_LEGEND = 4
_GAPS = {"handlelength": 0.7, "handletextpad": 0.3, "columnspacing": 0.7, "borderaxespad": 0}
_LEGEND: dict[str, Any] = {"ncols": 2, "fontsize": 6.5, **_GAPS}


def _panel(axes: Axes, results: Results, series: dict[str, str], datasets: list[str]) -> None:
    points = results.rows("points", classifier="pivot", **series)
    for point in points:
        style = _marker_style(datasets.index(point["dataset"]), point["kind"] == "stand-in")
        axes.plot(point["accuracy"], point["success"], **style)
    fit = results.row("correlations", classifier="pivot", **series, scope="headline")
    if not points:
        label_empty_panel(axes, "This run has none of\nthe paper's datasets.")
    elif fit is None or np.isnan(fit["r"]):
        axes.text(0.97, 0.03, "too few datasets for r", ha="right", transform=axes.transAxes)
    else:
        fitted = [point["accuracy"] for point in points if point["kind"] != "stand-in"]
        ends = np.array([min(fitted), max(fitted)])
        axes.plot(ends, fit["intercept"] + fit["slope"] * ends, color=INK, linewidth=1, zorder=0)
        r = Number(fit["r"], ".2f", fit["low"], fit["high"])
        tests = f"{show_p(fit['p'])} by point\n{show_p(fit['p_by_dataset'])} by dataset"
        text = f"r = {r} ({r.interval})\n{tests}"
        axes.text(0.98, 0.03, text, ha="right", size=7, transform=axes.transAxes)
    axes.grid(alpha=0.3)


def _marker_style(position: int, hollow: bool) -> dict[str, Any]:
    return {
        "marker": _MARKERS[(position + position // 8) % 8],
        "color": colour(position),
        "markerfacecolor": "none" if hollow else colour(position),
        "markersize": 5.5,
        "markeredgewidth": 1,
        "linestyle": "",
    }


def _figure(results: Results, rates: str, y_label: str) -> Figure:
    panels = {
        f"Our accuracy, {name} protocol": {"accuracies": "measured", "protocol": name}
        for name in PROTOCOLS
    }
    if rates == "published":
        panels["Published accuracy"] = {"accuracies": "published", "protocol": ""}
    datasets = list(dict.fromkeys(row["dataset"] for row in results.rows("points", rates=rates)))
    figure = Figure(figsize=(7.6, 3.7), layout="constrained")
    grid = figure.subplots(1, len(panels), sharex=True, sharey=True)
    for axes, (title, series) in zip(grid, panels.items(), strict=True):
        _panel(axes, results, {"rates": rates, **series}, datasets)
        axes.set(title=title, xlabel="Pivot test accuracy (%)")
    grid[0].set_ylabel(y_label)
    low, high = grid[0].get_ylim()
    grid[0].set_ylim(low - 0.15 * (high - low), high)  # room for r and the p-values
    handles = []
    for position, name in enumerate(datasets):
        measured = name in results.datasets
        hollow = measured and results.editions[name].kind == "stand-in"
        label = results.label(name) if measured else results.title(name)
        handles.append(Line2D([], [], label=short(label), **_marker_style(position, hollow)))
    note = None
    if results.row("points", rates=rates, kind="stand-in"):
        note = "Editions are those of our accuracies. Stand-ins are hollow, and outside the fit."
    figure.legend(
        handles=handles, loc="outside lower center", ncols=4, title=note, title_fontsize=7.5
    )
    return figure


def figure3(results: Results) -> Figure:
    """Against the success rates that the paper cites."""
    return _figure(results, "published", "Published transfer success (%)")


def figure3_swap(results: Results) -> Figure:
    """Against the pivot-swap baseline: one system and one kind of judge throughout."""
    return _figure(results, "pivot swap", "Success of pivot swapping (%)")


def _panels(
    figure: Figure, names: Sequence[str], columns: int, height: float
) -> Iterator[tuple[str, str, Axes, bool]]:
    """Each protocol's block of panels, and for each panel whether it starts a row."""
    columns = min(columns, max(len(names), 2))
    rows = -(-len(names) // columns)
    blocks = figure.subfigures(len(PROTOCOLS), squeeze=False)[:, 0]
    figure.set_size_inches(max(1.75 * columns + 0.6, 6), len(blocks) * (rows * height + 0.3) + 0.5)
    for protocol, block in zip(PROTOCOLS, blocks, strict=True):
        block.suptitle(f"{protocol.capitalize()} protocol", weight="bold", size=9)
        grid = block.subplots(rows, columns, squeeze=False).ravel()
        for position, name in enumerate(names):
            yield protocol, name, grid[position], position % columns == 0
        for unused in grid[len(names) :]:
            unused.remove()


def figure5(results: Results) -> Figure:
    """The precision-recall histograms, with the published bars as black marks."""
    figure = Figure(layout="constrained")
    baselines = ["all pivots", "no pivots"]
    published = published_values().query("item == 'figure5'")
    for protocol, name, axes, first in _panels(figure, baselines + results.datasets, 5, 1.65):
        bars = results.frame("histogram", dataset=name, protocol=protocol)
        classes, bins = list(bars["class"].unique()), list(bars["bin"].unique())
        width = 0.8 / len(classes)
        for position, (label, own) in enumerate(bars.groupby("class", sort=False)):
            x = np.arange(len(bins)) + width * (position + 0.5) - 0.4
            axes.bar(x, own["recall"], width, color=colour(position), label=short(label, 11), lw=0)
            cited = published[(published["dataset"] == name) & (published["system"] == label)]
            if len(cited) == len(bins) and results.has_published_values(name):
                axes.hlines(cited["published"], x - width / 2, x + width / 2, INK, linewidth=1.2)
        if name in baselines and not bars["recall"].any():
            label_empty_panel(axes, "no bin holds a\nprecision of 0.5 or 1")
        title = f"Baseline: {name}" if name in baselines else short(results.label(name), 26)
        axes.set_title(title, size=8)
        axes.set_ylim(0, 1.22)
        axes.spines["left"].set_bounds(0, 1)
        axes.set_xticks(range(len(bins)), [f"{edge:.1f}" for edge in bins])
        axes.set_yticks([0, 0.5, 1], ["0", "0.5", "1"] if first else [])
        axes.set_ylabel("Recall" if first else "")
        handles, labels = axes.get_legend_handles_labels()
        axes.legend(handles[:_MAX_LEGEND], labels[:_MAX_LEGEND], loc="upper center", **_LEGEND)
    marks = " Black marks are the published bars." if results.is_about_the_paper else ""
    figure.supxlabel(
        f"Precision bin, by its lower edge.{marks} The baselines are constructed corpora.",
        size=8,
        wrap=True,
    )
    return figure


def thresholds(results: Results) -> Figure:
    """Dev accuracy over the grid of p0 and f0, as points below the best pair."""
    if not results.datasets:
        return empty_figure("This run mines no pivots.")
    figure = Figure(layout="constrained")
    norm = Normalize(0, _MAX_SHOWN_LOSS)
    scale = ScalarMappable(norm, sns.color_palette("mako_r", as_cmap=True))
    for protocol, name, axes, first in _panels(figure, results.datasets, 4, 1.75):
        grid = results.frame("grid", dataset=name, protocol=protocol)
        best = grid[grid["chosen"]].iloc[0]
        table: pd.DataFrame = grid.pivot(index="f0", columns="p0", values="dev_accuracy")
        loss = 100 * (best["dev_accuracy"] - table.to_numpy())
        axes.imshow(loss, scale.get_cmap(), norm, origin="lower", aspect="auto")
        place = table.columns.get_loc(best["p0"]), table.index.get_loc(best["f0"])
        axes.plot(*place, "*", color=colour(0), markersize=8, markeredgewidth=0)
        axes.set_xticks(range(0, table.shape[1], 2), [f"{p0:g}" for p0 in table.columns[::2]])
        axes.set_yticks(range(len(table)), map(str, table.index))
        axes.tick_params(labelsize=6.5, length=2)
        accuracy = "withheld" if results.withheld(name) else f"{best['dev_accuracy']:.1%}"
        axes.set_title(f"{short(results.label(name), 26)}\nbest {accuracy}", size=7.5)
        axes.set(xlabel="p0", ylabel="f0" if first else "")
    label = "Points below the\nbest dev accuracy"
    for block in figure.subfigs:
        block.colorbar(scale, ax=block.axes, extend="max", label=label, aspect=35)
    return figure


FIGURES = {each.__name__: each for each in (figure3, figure3_swap, figure5, thresholds)}
