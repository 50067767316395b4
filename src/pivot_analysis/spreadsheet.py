"""CSV files in which no text is run as a formula."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.storage import StrPath, atomic_path

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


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


def _safe_values(values: list[object]) -> list[object]:
    texts = [_whole(value) if isinstance(value, str) else None for value in values]
    escaped = escape_cells(pa.array(texts, pa.large_string())).to_pylist()
    return [old if new is None else new for old, new in zip(values, escaped, strict=True)]


def _whole(text: str) -> str:
    """A bare carriage return would end the row, and half a character cannot be written."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return text if text.isascii() else text.encode(errors="replace").decode()
