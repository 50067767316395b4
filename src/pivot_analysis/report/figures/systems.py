"""One figure for every audited system: do language models and people also just swap pivots?"""

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator

from pivot_analysis.report.figures.style import COLOURS, INK, MUTED, short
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


def systems(results: Results) -> Figure:
    """Pivot share, modified words and masked distance under `paper`, each beside its chance."""
    audit = results.frame("audit", protocol="paper")
    others = audit.loc[audit["system_kind"] != "baseline", "dataset"]
    audit = audit[audit["dataset"].isin(others)] if len(others) else audit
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
