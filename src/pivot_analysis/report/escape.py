"""Users' text stays text: one escape for each place where it is shown."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.files import StrPath, atomic_path

if TYPE_CHECKING:
    import pandas as pd

# Control characters, overrides of the writing direction, and halves of characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # After a row's closing \\, these would be read as its arguments.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$]|^[#+-](?=[#\s])|(?<=^\d)[.)](?=\s)")
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def escape_terminal(text: object) -> str:
    """One line that cannot move the cursor, recolour or reorder: such characters are spelled out.

    Give the result to rich as `Text`, so that square brackets are not markup.
    """
    flat = re.sub(r"[\t\r\n]+", " ", str(text))
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], flat)


def escape_latex(text: object) -> str:
    """Text for a paragraph or a table cell."""
    return escape_terminal(text).translate(_LATEX)


def escape_markdown(text: object) -> str:
    """Text for a paragraph or a table cell, without links, emphasis, mathematics or HTML."""
    escaped = _MARKDOWN.sub(lambda match: "\\" + match[0], escape_terminal(text))
    return html.escape(escaped, quote=False)


def escape_cell(text: object) -> str:
    """A spreadsheet cell that is not run as a formula. A number is left alone."""
    return str(escape_cells(pa.array([str(text)]))[0].as_py())


def escape_cells(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before each string that a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(cells, _FORMULA)
    if not pc.any(risky).as_py():
        return cells
    risky = pc.and_(risky, pc.invert(pc.match_substring_regex(cells, _NUMBER)))
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def safe_table(table: pa.Table) -> pa.Table:
    """`table` with its text and its column names escaped for spreadsheets."""
    columns = []
    for column in table.columns:
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        columns.append(escape_cells(column) if is_text else column)
    return pa.table(columns, names=[escape_cell(name) for name in table.column_names])


def write_csv(path: StrPath, frame: pd.DataFrame, float_format: str | None = None) -> None:
    """Write a UTF-8 CSV atomically, in which no text is a formula. Keep exact text in Parquet."""
    safe = frame.copy(deep=False)
    for i, kind in enumerate(frame.dtypes):
        if kind.kind in "OU":
            safe.isetitem(i, _safe_values(frame.iloc[:, i].tolist()))
    header = [escape_cell(name) for name in frame.columns]
    with atomic_path(path) as partial:
        safe.to_csv(
            partial, index=False, header=header, float_format=float_format, lineterminator="\n"
        )


def _safe_values(values: Iterable[object]) -> list[object]:
    values = list(values)
    texts = [_whole(value) if isinstance(value, str) else None for value in values]
    escaped = escape_cells(pa.array(texts, pa.large_string())).to_pylist()
    return [old if new is None else new for old, new in zip(values, escaped, strict=True)]


def _whole(text: str) -> str:
    """A bare carriage return would end the row, and half a character cannot be written."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return text if text.isascii() else text.encode(errors="replace").decode()
