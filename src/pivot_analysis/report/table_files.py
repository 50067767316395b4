"""A table as CSV, Markdown, LaTeX and HTML."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from pivot_analysis.report import page
from pivot_analysis.report.escape import escape_latex, escape_markdown
from pivot_analysis.report.summary import Summary
from pivot_analysis.report.tables import MISSING, Number, Table, paper_tables
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, write_text

Cell = Number | str | None


def _printed(cell: Cell) -> tuple[str, str]:
    """A cell's text, and half the width of its interval if it has one."""
    if not isinstance(cell, Number):
        return "–" if cell is None else cell, ""
    half = (cell.high - cell.low) / 2
    value = "–" if math.isnan(cell.value) else f"{cell.value:,.{cell.digits}f}"
    return value, "" if math.isnan(half) else f"{half:.{cell.digits}f}"


def _lines(table: Table, show: Callable[[str, str], str]) -> list[list[str]]:
    return [[show(*_printed(cell)) for cell in row.values()] for row in table.rows]


def _headings(table: Table) -> list[str]:
    return [f"{group} {name}".strip() for group, name in table.rows[0]]


def to_frame(table: Table) -> pd.DataFrame:
    """Exact numbers, with `_low` and `_high` columns. `status` marks a row that lacks its data."""
    names = [
        re.sub(r"\W+", "_", heading.replace("%", "percent").replace(">", "over ")).lower()
        for heading in _headings(table)
    ]
    columns: dict[str, list[object]] = {}
    for name, key in zip(names, table.rows[0], strict=True):
        cells = [row[key] for row in table.rows]
        if not key[0]:
            columns[name] = list(cells)
            continue
        numbers = [cell if isinstance(cell, Number) else Number(math.nan) for cell in cells]
        columns[name] = [number.value for number in numbers]
        if key[1] != "published" and table.has_intervals:
            columns[f"{name}_low"] = [number.low for number in numbers]
            columns[f"{name}_high"] = [number.high for number in numbers]
    lacks = (any(key[0] and cell == MISSING for key, cell in row.items()) for row in table.rows)
    return pd.DataFrame(columns).assign(status=[MISSING if each else "" for each in lacks])


def to_markdown(table: Table) -> str:
    """A title, a pipe table and the note."""
    rule = ["---:" if group else "---" for group, _ in table.rows[0]]
    body = _lines(table, lambda text, half: escape_markdown(text) + (half and f" ±{half}"))
    lines = [
        f"| {' | '.join(line)} |" for line in (map(escape_markdown, _headings(table)), rule, *body)
    ]
    return "\n".join([f"**{table.title}**", "", *lines, "", escape_markdown(table.note), ""])


def to_latex(table: Table) -> str:
    """A `table*` environment that fits the text width."""

    def text(value: str) -> str:
        return escape_latex(value).replace("–", "--").replace("±", r"$\pm$")

    keys = list(table.rows[0])
    spans = [(group, len(list(run))) for group, run in groupby(keys, lambda key: key[0])]
    body = _lines(table, lambda value, half: text(value) + (half and rf"$_{{\pm {half}}}$"))
    lines = [
        r"% Needs \usepackage{booktabs,adjustbox}",
        r"\begin{table*}",
        r"\centering",
        r"\begin{adjustbox}{max width=\textwidth}",
        rf"\begin{{tabular}}{{{''.join('r' if group else 'l' for group, _ in keys)}}}",
        r"\toprule",
        " & ".join(rf"\multicolumn{{{n}}}{{c}}{{{text(group)}}}" for group, n in spans) + r" \\",
        " & ".join(text(name) for _, name in keys) + r" \\",
        r"\midrule",
        *(" & ".join(line) + r" \\" for line in body),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        rf"\caption{{{text(table.title.partition('. ')[2])}. {text(table.note)}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def to_html(table: Table) -> Markup:
    """The table for the report, under its note."""
    body = _lines(table, lambda value, half: page.stacked(value, half and f"±{half}"))
    headings = _headings(table)
    numeric = [name for name, (group, _) in zip(headings, table.rows[0], strict=True) if group]
    return page.table(
        pd.DataFrame(body, columns=headings, dtype=object), caption=table.note, numeric=numeric
    )


def write_tables(summary: Summary, paths: Iterable[StrPath]) -> None:
    """Write each of `paths`, whose name says which table and which format."""
    tables = paper_tables(summary)
    for path in map(Path, paths):
        table = tables[path.stem]
        if path.suffix == ".csv":
            write_csv(path, to_frame(table).round(4), "%.10g")
        else:
            write_text(path, {".md": to_markdown, ".tex": to_latex}[path.suffix](table))
