"""A table as CSV, Markdown and LaTeX."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import pandas as pd

from pivot_analysis.report.escape import escape_latex, escape_markdown
from pivot_analysis.report.formats import Number, latex_table, show
from pivot_analysis.report.tables import MISSING, Table
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import write_text


def write_table(path: Path, table: Table) -> None:
    """Write a table in the format that the file's suffix names."""
    if path.suffix == ".csv":
        write_csv(path, to_frame(table).round(4), "%.10g")
    else:
        write_text(path, {".md": to_markdown, ".tex": to_latex}[path.suffix](table.for_readers()))


def _lines(table: Table, escape: Callable[[str], str], margin: str) -> Iterator[Iterator[str]]:
    """Each row's cells as text. `margin` is the pattern for half the width of an interval."""

    def printed(cell: Number | str | None) -> str:
        half = cell.margin if isinstance(cell, Number) else ""
        return escape(show(cell)) + (half and margin % half)

    return (map(printed, row.values()) for row in table.rows)


def to_frame(table: Table) -> pd.DataFrame:
    """Exact numbers, with `_low` and `_high` columns. `status` marks a row that lacks its data."""
    names = [
        re.sub(r"\W+", "_", heading.replace("%", "percent").replace(">", "over ")).lower()
        for heading in table.headings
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
    body = _lines(table, escape_markdown, " ±%s")
    lines = [
        f"| {' | '.join(line)} |" for line in (map(escape_markdown, table.headings), rule, *body)
    ]
    return "\n".join([f"**{table.title}**", "", *lines, "", escape_markdown(table.note), ""])


def to_latex(table: Table) -> str:
    """A `table*` environment that fits the text width."""

    def text(value: str) -> str:
        return escape_latex(value).replace("–", "--").replace("±", r"$\pm$")

    keys = list(table.rows[0])
    spans = [(group, len(list(run))) for group, run in groupby(keys, lambda key: key[0])]
    body = _lines(table, text, r"$_{\pm %s}$")
    header = [
        " & ".join(rf"\multicolumn{{{n}}}{{c}}{{{text(group)}}}" for group, n in spans) + r" \\",
        " & ".join(text(name) for _, name in keys) + r" \\",
    ]
    alignment = "".join("r" if group else "l" for group, _ in keys)
    caption = f"{text(table.title.partition('. ')[2])}. {text(table.note)}"
    return latex_table(alignment, header, [" & ".join(line) + r" \\" for line in body], caption)
