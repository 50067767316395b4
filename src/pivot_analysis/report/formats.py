"""How numbers are written, in pages, table files and the terminal alike."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import isnan, nan
from typing import Any, NamedTuple

import pandas as pd

from pivot_analysis.measures import Measure, Measures
from pivot_analysis.messages import plural
from pivot_analysis.report.escape import escape_terminal
from pivot_analysis.report.text_table import Cell, Column, TextTable, html_text

DASH = "–"


def show(value: Any, spec: str = "") -> str:
    """A value in a format such as `.1%`. A missing one is a dash, and a boolean is yes or no."""
    if pd.isna(value):
        return DASH
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else format(value, spec)


@dataclass(frozen=True)
class Number:
    """A value with its format and, if it has them, its 95% interval and its p-value."""

    value: float
    spec: str = ",.2f"
    low: float = nan
    high: float = nan
    p: float = nan

    def __str__(self) -> str:
        return show(self.value, self.spec)

    @property
    def interval(self) -> str:
        """`10.1 to 12.3%`, or "" if there is none."""
        if isnan(self.low) or pd.isna(self.value):
            return ""
        return f"{show(self.low, self.spec).removesuffix('%')} to {show(self.high, self.spec)}"

    @property
    def margin(self) -> str:
        """Half the width of the interval, or "" if there is none."""
        half = (self.high - self.low) / 2
        return "" if isnan(half) else show(half, self.spec)


def measured(systems: pd.DataFrame, measures: Measures) -> dict[str, Measure]:
    """Those of `measures` that have a value for any system, or were withheld."""
    known = [*systems.dropna(axis="columns", how="all"), *systems.attrs.get("withheld", ())]
    return {key: measure for key, measure in measures.items() if key in known}


def estimates(
    systems: pd.DataFrame, intervals: pd.DataFrame, measures: Measures
) -> dict[str, dict[str, Number]]:
    """A result's values by system and metric, for those `measures` that it has."""
    bounds = intervals.set_index(["system", "metric"])[["low", "high"]].T.to_dict("list")
    specs = {metric: measure.spec for metric, measure in measures.items() if metric in systems}
    return {
        str(name): {m: Number(row[m], specs[m], *bounds.get((name, m), ())) for m in specs}
        for name, row in systems.to_dict("index").items()
    }


def numbers(intervals: pd.DataFrame, measures: Measures) -> dict[str, dict[str, Number]]:
    """By system, those rows of `intervals` that are one of `measures` or a control of one."""
    found: dict[str, dict[str, Number]] = {}
    for row in intervals.to_dict("records"):
        if measure := measures.get(row["metric"].removesuffix("_chance").removesuffix("_noise")):
            number = Number(row["value"], measure.spec, row["low"], row["high"])
            found.setdefault(row["system"], {})[row["metric"]] = number
    return found


class Comparison(NamedTuple):
    """System `a` minus system `b`, for each metric."""

    a: str
    b: str
    pairs: int
    differences: dict[str, Number]


def differences(comparisons: pd.DataFrame, measures: Measures) -> list[Comparison]:
    """A result's `comparisons` for each two systems. Shares differ by percentage points."""
    found: dict[tuple[str, str], Comparison] = {}
    for row in comparisons[comparisons["metric"].isin(list(measures))].to_dict("records"):
        a, b, spec = row["a"], row["b"], measures[row["metric"]].spec
        scale = 100 if spec.endswith("%") else 1
        value, low, high = (scale * row[key] for key in ("difference", "low", "high"))
        number = Number(value, "+" + spec.replace("%", "f"), low, high, row["p_holm"])
        found.setdefault((a, b), Comparison(a, b, row["pairs"], {}))
        found[a, b].differences[row["metric"]] = number
    return list(found.values())


def grouped_warnings(messages: Sequence[str], least: int = 3) -> list[tuple[str, list[str]]]:
    """Each warning, with any `least` or more that differ from it only in system and numbers."""
    kinds: dict[str, list[str]] = {}
    for message in messages:
        kinds.setdefault(re.sub(r"^.*?: |\d[\d,.]*", "", message), []).append(message)
    grouped: list[tuple[str, list[str]]] = []
    for first, *others in kinds.values():
        grouped += (
            [(first, others)] if len(others) >= least else [(m, []) for m in (first, *others)]
        )
    return grouped


def notebook_text(answer: Iterable[str], warnings: Sequence[str]) -> str:
    """A result's `repr`: its answer, and the number of its warnings."""
    more = [f"See `warnings` for {plural(len(warnings), 'warning')}."] * bool(warnings)
    return "\n".join(map(escape_terminal, [*answer, *more]))


def notebook_table(
    systems: pd.DataFrame,
    intervals: pd.DataFrame,
    measures: Measures,
    note: str,
    controls: Mapping[str, str] | None = None,
) -> str:
    """Those `measures` that have values, as HTML. `controls` has a label for each key's suffix."""
    shown = measured(
        systems,
        {
            key + suffix: replace(measure, label=f"{measure.label} {label}".strip())
            for key, measure in measures.items()
            for suffix, label in {"": "", **(controls or {})}.items()
        },
    )
    columns = [Column("System"), Column("Pairs"), *(Column(m.label) for m in shown.values())]
    rows = [
        [
            Cell(name),
            Cell(f"{systems['pairs'][name]:,}"),
            *(Cell(f"{n} ({n.interval})" if n.interval else str(n)) for n in own.values()),
        ]
        for name, own in estimates(systems, intervals, shown).items()
    ]
    return TextTable(columns, rows, f"{note} 95% intervals are in brackets.").to_html()


def notebook_html(
    answer: Iterable[str], tables: Iterable[pd.DataFrame | str], warnings: Iterable[str]
) -> str:
    """A result in a notebook, where no text is markup or mathematics. A table may be HTML."""
    shown = [f"<p><b>{html_text(sentence)}</b></p>" for sentence in answer]
    for table in tables:
        if isinstance(table, pd.DataFrame):
            table = table.to_html(float_format="{:.3f}".format, na_rep=DASH)
            table = table.replace("$", "<span>$</span>")
        shown.append(table)
    return "".join([*shown, *(f"<p>Warning: {html_text(each)}</p>" for each in warnings)])


def sweep_grid(sweep: pd.DataFrame) -> tuple[list[str], dict[Any, list[tuple[float, float]]]]:
    """A heading for each p0 and, by system and f0, the pivot share and its chance level at each."""
    keys = product(sweep["system"].unique(), sweep["f0"].unique().tolist())
    grid: dict[Any, list[tuple[float, float]]] = {key: [] for key in keys}
    for row in sweep.drop_duplicates(["system", "p0", "f0"]).to_dict("records"):
        grid[row["system"], row["f0"]].append((row["pivot_share"], row["pivot_share_chance"]))
    return [f"p0 = {p0:g}" for p0 in sweep["p0"].unique()], grid
