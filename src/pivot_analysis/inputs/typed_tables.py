"""Tables whose cells have types: Parquet, xlsx, and DataFrames in memory."""

from __future__ import annotations

import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.layout import (
    Batch,
    Table,
    batch_of,
    cell_text,
    column_names,
    find_header,
    string_array,
)
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import Source
from pivot_analysis.messages import listing, quoted

BATCH_ROWS = 32_768


def open_parquet(source: Source) -> Table:
    """Stream a Parquet file, reading only the columns that are asked for."""
    from pyarrow import parquet

    def damaged(error: Exception) -> InputError:
        return InputError(f"{source.name}: is a damaged Parquet file ({error}). Write it again.")

    path = source.seekable_path()
    try:
        with path.open("rb") as stream, parquet.ParquetFile(stream) as file:
            names, groups = file.schema_arrow.names, range(file.num_row_groups)
            size = sum(file.metadata.row_group(i).total_byte_size for i in groups)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged(error) from None
    source.check_unpacked(size)

    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        chosen, start = [names[i] for i in positions], 1
        try:
            with path.open("rb") as stream:
                file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
                for part in file.iter_batches(BATCH_ROWS, columns=list(dict.fromkeys(chosen))):
                    columns = [_as_strings(part.column(name)) for name in chosen]
                    yield Batch(columns, np.arange(start, start + len(part)))
                    start += len(part)
        except (pa.ArrowException, OSError, KeyError, ValueError, OverflowError) as error:
            raise damaged(error) from None

    return Table(source.name, column_names(names, len(names)), scan, unit="row")


def _as_strings(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_integer(kind):
        column.validate(full=True)
        return pc.fill_null(column.cast(pa.string()), "")
    return string_array([cell_text(value) for value in column.to_pylist()])


def open_workbook(source: Source, sheet: str | None = None, wanted: Sequence[str] = ()) -> Table:
    """Read the named sheet of an xlsx file, or else the one with the most rows of a table."""
    sheets = _read_sheets(source)
    sizes = {
        name: sum(sum(map(bool, row)) > 1 for row in rows.values()) for name, rows in sheets.items()
    }
    remarks = []
    if sheet is None:
        title = max(sheets, key=lambda name: (sizes[name], len(sheets[name])), default="")
        if others := [name for name in sheets if name != title and sizes[name] > 1]:
            remarks.append(f"read sheet {quoted(title)}, not {listing(others)}; --sheet chooses")
    else:
        title = next((name for name in sheets if name.casefold() == sheet.casefold()), "")
        if not title:
            raise InputError(
                f"{source.name}: has no sheet {quoted(sheet)}. Set --sheet to one of "
                f"{listing(sheets)}."
            )
    if not sheets.get(title):
        raise InputError(f"{source.name}: is empty. Check the export.")
    places, rows = list(sheets[title]), list(sheets[title].values())
    first, has_header = find_header(rows[:300], wanted)
    start = first + has_header

    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        notes.count(source.name, "skipped {} above the table", places[:first], unit="row")
        yield batch_of(rows[start:], places[start:], positions)

    names = column_names(rows[first] if has_header else None, max(map(len, rows[first:])))
    return Table(source.name, names, scan, has_header, "row", remarks)


def _read_sheets(source: Source) -> dict[str, dict[int, list[str]]]:
    """The filled rows of each visible sheet, by row number."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    path = source.seekable_path()
    sheets: dict[str, dict[int, list[str]]] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(
                    f"{source.name}: is a zip archive, not an xlsx workbook. Unpack it, or save "
                    "the table as xlsx or CSV."
                )
            size = sum(member.file_size for member in archive.infolist())
        source.check_unpacked(size, limits.MAX_DOCUMENT_BYTES)
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            for page in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                if page.sheet_state != "visible":
                    continue
                page.reset_dimensions()
                rows = sheets[page.title] = {}
                for number, values in enumerate(page.iter_rows(values_only=True), 1):
                    cells = [unescape(cell_text(value)) for value in values]
                    while cells and not cells[-1].strip():
                        cells.pop()
                    if cells:
                        rows[number] = cells
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"{source.name}: is a damaged workbook ({error}). Save it again, or export it as CSV."
        ) from None
    return sheets


def table_in_memory(data: Any, name: str) -> Table:
    """A table over a DataFrame or a mapping of columns. A DataFrame's index serves as `id`."""
    import pandas as pd

    if isinstance(data, Mapping):
        data = {key: list(values) for key, values in data.items()}
        if len({len(values) for values in data.values()}) > 1:
            sizes = " and ".join(f"{len(values):,} {key}" for key, values in data.items())
            raise InputError(f"{name}: the columns differ in length: {sizes} values.")
        data = pd.DataFrame(data, dtype=object)
    names = [str(column) for column in data.columns]
    series = [data.iloc[:, i] for i in range(len(names))]
    if not data.index.equals(pd.RangeIndex(len(data))) and "id" not in map(str.lower, names):
        names.append("id")
        series.append(data.index.to_flat_index().to_series())

    def strings(values: Any) -> pa.Array:
        cells = zip(values.tolist(), values.isna().tolist(), strict=True)
        return string_array(["" if gap else cell_text(value) for value, gap in cells])

    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        for start in range(0, len(data), BATCH_ROWS):
            stop = min(start + BATCH_ROWS, len(data))
            columns = [strings(series[i].iloc[start:stop]) for i in positions]
            yield Batch(columns, np.arange(start, stop))

    return Table(name, column_names(names, len(names)), scan, unit="position")
