"""The figures of every audited system: its edits, its structure and its operating point."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator

from pivot_analysis.audit.measures import HYBRIDS, KINDS, TREES
from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.report.figures.style import (
    COLOURS,
    INK,
    KIND_COLOURS,
    MUTED,
    empty_figure,
    label_empty_panel,
    short,
)
from pivot_analysis.report.formats import Number, numbers
from pivot_analysis.study.published_values import published_value
from pivot_analysis.study.reasons import nearest_run
from pivot_analysis.study.results import Results

_KINDS = {
    "human": ("people", COLOURS[0], "s"),
    "llm": ("large language model", COLOURS[2], "D"),
    "baseline": ("pivot swap", COLOURS[3], "^"),
    "": ("other system", COLOURS[1], "o"),
}
_COLUMNS = {
    "pivot_share": ("Pivots among modified\nwords (%)", 100),
    "modified": ("Modified words\nper sentence", 1),
    "masked_distance": ("Masked edit\ndistance", 1),
}
_CONTROLS: dict[str, dict[str, Any]] = {
    "_chance": {"marker": "|", "label": "chance"},
    "_noise": {"marker": "x", "label": "word swap (the parser's noise)"},
}
_MODELS = {"CG": COLOURS[1], "CA": COLOURS[0]}
_MARKER: dict[str, Any] = {"linestyle": "", "mew": 0.6}
_ORIGINS: dict[str, dict[str, Any]] = {
    "warm-up": {"label": "our warm-up, on dev", "marker": ".", "ms": 4, "alpha": 0.3},
    "checkpoint": {"label": "our checkpoint, on dev", "marker": ".", "ms": 6},
    "ours": {"label": "our chosen model, on test", "marker": "D", "ms": 4.5, "mec": INK},
    "released": {"label": "released run", "marker": "s", "ms": 4.5, "mec": INK},
}
_FLAGGED: dict[str, Any] = {"label": "flagged", "marker": "x", "ms": 4, "mew": 0.8}
_NEAREST: dict[str, Any] = {"label": "nearest unflagged run", "marker": "o", "ms": 11}
_PUBLISHED: dict[str, Any] = {"label": "published", "marker": "*", "ms": 12, "mec": INK}
_NO_AUDIT = "This run audits no system."


def _audited_systems(results: Results) -> pd.DataFrame:
    """The audit under `paper`, without datasets that have only the baseline, unless all do."""
    audit = results.frame("audit", protocol="paper")
    flagged = [bool(results.failure(row)) for row in results.rows("audit", protocol="paper")]
    audit["system"] = audit["system"].mask(flagged, audit["system"] + ", flagged")
    others = audit.loc[audit["system_kind"] != "baseline", "dataset"]
    return audit[audit["dataset"].isin(others)] if len(others) else audit


def systems(results: Results) -> Figure:
    """Pivot share, modified words and masked distance under `paper`, each beside its chance."""
    if not results.rows("audit"):
        return empty_figure(_NO_AUDIT)
    audit = _audited_systems(results)
    labels: list[tuple[str, bool]] = []
    figure = Figure(layout="constrained")
    grid = figure.subplots(1, len(_COLUMNS), sharey=True)
    for dataset, part in audit.groupby("dataset", sort=False):
        labels.append((results.label(str(dataset)), True))
        groups = [rows.set_index("metric") for _, rows in part.groupby("system", sort=False)]
        for rows in sorted(groups, key=lambda rows: -rows["value"].fillna(0)["pivot_share"]):
            _, ink, marker = _KINDS.get(rows["system_kind"].iloc[0], _KINDS[""])
            for axes, (metric, (_, scale)) in zip(grid, _COLUMNS.items(), strict=True):
                value, low, high = rows.loc[metric, ["value", "low", "high"]] * scale
                y, chance = len(labels), rows["value"][f"{metric}_chance"] * scale
                axes.plot([chance, value], [y, y], color="#d5d9e0", linewidth=0.8, zorder=0)
                axes.plot(chance, y, "|", color=MUTED, markersize=5, markeredgewidth=1)
                axes.plot([low, high], [y, y], color=ink, linewidth=1.2)
                axes.plot(
                    value, y, marker, color=ink, markersize=3.8, mew=0, clip_on=False, zorder=3
                )
            labels.append((rows["system"].iloc[0], False))
    grid[0].set_yticks(range(len(labels)), [short(text) for text, _ in labels], size=7)
    for tick, (_, is_heading) in zip(grid[0].get_yticklabels(), labels, strict=True):
        tick.set(weight="bold" if is_heading else "normal", color=INK)
    for axes, (title, _) in zip(grid, _COLUMNS.values(), strict=True):
        axes.set(title=title, xlim=(0, None), ylim=(len(labels) - 0.3, -0.7))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x", alpha=0.3)
    grid[0].set_xlim(0, 103)
    grid[2].set_xscale("symlog", linthresh=2)
    grid[2].xaxis.set_major_locator(FixedLocator([0, 1, 2, 5, 10, 20, 50, 100]))
    grid[2].xaxis.set_major_formatter("{x:g}")
    grid[2].set_xlabel("logarithmic above 2", size=7)
    shown = {kind if kind in _KINDS else "" for kind in audit["system_kind"]}
    handles = [
        Line2D([], [], color=ink, marker=marker, markersize=4, label=name)
        for kind, (name, ink, marker) in _KINDS.items()
        if kind in shown
    ]
    handles.append(
        Line2D([], [], color=MUTED, marker="|", linestyle="", markeredgewidth=1, label="chance")
    )
    figure.legend(handles=handles, loc="outside lower center", ncols=5)
    figure.set_size_inches(7.2, 1.3 + 0.145 * len(labels))
    return figure


def structure(results: Results) -> Figure:
    """Stacked shares of the kinds, beside the tree distance and what the pivot edits keep."""
    if not results.rows("audit"):
        return empty_figure(_NO_AUDIT)
    audit = _audited_systems(results)
    figure, labels = Figure(layout="constrained"), list[tuple[str, bool]]()
    bars, trees, hybrids = grid = figure.subplots(1, 3, sharey=True, width_ratios=[2, 1, 1])
    for dataset, part in audit.groupby("dataset", sort=False):
        labels.append((results.label(str(dataset)), True))
        systems = numbers(part, KINDS | TREES | HYBRIDS)
        for name, own in sorted(systems.items(), key=lambda item: _change(item[1])):
            _stack(bars, len(labels), own)
            _point(trees, len(labels), own, "tree_distance", 1)
            _point(hybrids, len(labels), own, "pivot_edits_suffice", 100)
            labels.append((name, False))
        _stack(bars, len(labels), next(iter(systems.values())), "_chance")
        labels.append(("(random sentences)", False))
    bars.set_yticks(range(len(labels)), [short(text) for text, _ in labels], size=7)
    for tick, (_, is_heading) in zip(bars.get_yticklabels(), labels, strict=True):
        tick.set(weight="bold" if is_heading else "normal", color=INK)
    bars.set(title="Kinds of pair (%)", xlim=(0, 100), ylim=(len(labels) - 0.3, -0.7))
    trees.set(title="Tree distance,\nwithout copies", xlim=(0, max(1, trees.get_xlim()[1])))
    hybrids.set(title="Successes kept by the\npivot edits alone (%)", xlim=(0, 103))
    for axes in grid:
        axes.tick_params(axis="y", length=0)
        axes.grid(visible=axes is not bars, axis="x")
    measured = set(audit["metric"])
    if "tree_distance" not in measured:
        label_empty_panel(trees, "no parser")
    handles: list[Any] = [
        Patch(color=KIND_COLOURS[m], label=KINDS[m].label.lower()) for m in KINDS if m in measured
    ]
    handles += [
        Line2D([], [], color=MUTED, linestyle="", markeredgewidth=1, **look)
        for suffix, look in _CONTROLS.items()
        if any(metric.endswith(suffix) for metric in measured)
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=4)
    figure.set_size_inches(7.2, 1.5 + 0.145 * len(labels))
    return figure


def _change(values: Mapping[str, Number]) -> float:
    """How far a system's pairs lie towards the last of the kinds."""
    return sum(rank * values[kind].value for rank, kind in enumerate(KINDS) if kind in values)


def _stack(axes: Axes, y: int, values: Mapping[str, Number], suffix: str = "") -> None:
    shares = {kind: 100 * values[kind + suffix].value for kind in KINDS if kind in values}
    widths = list(shares.values())
    spans = [(sum(widths[:i]), width) for i, width in enumerate(widths)]
    axes.broken_barh(spans, (y - 0.4, 0.8), color=[KIND_COLOURS[kind] for kind in shares], lw=0)


def _point(axes: Axes, y: int, values: Mapping[str, Number], metric: str, scale: int) -> None:
    if (own := values.get(metric)) is None:
        return
    for suffix, look in _CONTROLS.items():
        if control := values.get(metric + suffix):
            axes.plot(scale * control.value, y, look["marker"], color=MUTED, ms=4, mew=0.8)
    axes.plot([scale * own.low, scale * own.high], [y, y], color=INK, linewidth=1)
    axes.plot(scale * own.value, y, "o", color=INK, markersize=3.4, mew=0)


def operating_point(results: Results) -> Figure:
    """Pivot share against modified words, for every run and checkpoint of CG and CA."""
    datasets = [name for name in results.datasets if results.row("operating_points", dataset=name)]
    cited = [name for name in datasets if _published_point(results, name, "CG")]
    trained = [name for name in datasets if results.row("checks", dataset=name)]
    shown = list(dict.fromkeys([*cited, *trained])) or datasets
    if not shown:
        return empty_figure("This run has no outputs of CG or CA.")
    figure = Figure(figsize=(max(6.4, 2.9 * len(shown)), 6.2), layout="constrained")
    grid = figure.subplots(len(PROTOCOLS), len(shown), squeeze=False, sharex="col", sharey=True)
    for protocol, panels in zip(PROTOCOLS, grid, strict=True):
        for dataset, axes in zip(shown, panels, strict=True):
            for model in _MODELS:
                _draw_model(axes, results, dataset, model, protocol)
            axes.set(title=f"{short(results.label(dataset))}, {protocol} protocol", ylim=(0, 103))
            axes.grid(alpha=0.3)
        panels[0].set_ylabel("Pivots among modified words (%)")
    for axes in grid[-1]:
        axes.set(xlabel="Modified words per sentence", xlim=(0, None))
    looks = [*_ORIGINS.values(), _FLAGGED, _PUBLISHED, _NEAREST | {"mfc": "none"}]
    handles: list[Any] = [Patch(color=ink, label=model) for model, ink in _MODELS.items()]
    handles += [Line2D([], [], color=MUTED, **_MARKER | look) for look in looks]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure


def _published_point(results: Results, dataset: str, model: str) -> list[float]:
    values = [published_value(dataset, model, name) for name in ("modified", "pivot_percent")]
    return [v for v in values if v is not None and results.has_published_values(dataset)]


def _draw_model(axes: Axes, results: Results, dataset: str, model: str, protocol: str) -> None:
    style: dict[str, Any] = _MARKER | {"color": _MODELS[model]}
    for point in results.rows("operating_points", dataset=dataset, model=model, protocol=protocol):
        is_flagged = point["flagged"] and point["origin"] != "warm-up"
        look = _FLAGGED if is_flagged else _ORIGINS[point["origin"]]
        axes.plot(point["modified"], 100 * point["pivot_share"], **style | look)
    if published := _published_point(results, dataset, model):
        axes.plot(*published, **style | _PUBLISHED, zorder=1.9)
    if nearest := nearest_run(results, dataset, model, protocol):
        place = (nearest["modified"], 100 * nearest["pivot_share"])
        axes.plot(*place, **style | _NEAREST, mfc="none")
        name = f"nearest {model}: {short(nearest['run'].removesuffix(', on dev'))}"
        height = 0.08 if model == "CG" else 0.02
        axes.text(0.03, height, name, size=7, color=_MODELS[model], transform=axes.transAxes)


FIGURES = {"systems": systems, "structure": structure, "operating_point": operating_point}
