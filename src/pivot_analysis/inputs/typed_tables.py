"""Tables whose cells have types: Parquet, Arrow, xlsx, and DataFrames in memory."""

import json
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.layout import (
    BATCH_ROWS,
    HEAD_ROWS,
    Batch,
    Table,
    cell_text,
    column_names,
    column_of,
    find_header,
    scan_rows,
)
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import Source
from pivot_analysis.messages import listing, quoted


class NoSuchSheetError(InputError):
    """A workbook of several sheets has none of the stated name."""


@contextmanager
def _damage_explained(source: Source, kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the libraries pass on whatever their inner parsers raise
        raise InputError(
            f"{source.name}: is damaged, or is no {kind} file ({error}). Save it again, or export "
            "the table as CSV."
        ) from None


def open_arrow(source: Source) -> Table:
    """Stream a Parquet file, or an Arrow file of Hugging Face's, with the classes that it names."""
    from pyarrow import parquet

    kind = "Parquet" if source.head.startswith(b"PAR1") else "Arrow"
    with source.open() as stream, _damage_explained(source, kind):
        if kind == "Parquet":
            file = parquet.ParquetFile(stream)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            source.check_unpacked(sum(group.total_byte_size for group in groups))
        schema = file.schema_arrow if kind == "Parquet" else pa.ipc.open_stream(stream).schema
        declared = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
        features = declared.get("info", {}).get("features", {})
        classes = {name: each["names"] for name, each in features.items() if "names" in each}
        names = schema.empty_table().flatten().column_names
    scan = partial(_scan_arrow, source, kind, names, classes)
    return Table(source.name, kind, column_names(names), scan, unit="row", class_names=classes)


def _scan_arrow(
    source: Source,
    kind: str,
    names: list[str],
    classes: Mapping[str, list[str]],
    positions: Sequence[int],
    notes: Notes,
) -> Iterator[Batch]:
    from pyarrow import parquet

    chosen, start = [names[i] for i in positions], 1
    with source.open() as stream, _damage_explained(source, kind):
        if kind == "Parquet":
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            parts = file.iter_batches(BATCH_ROWS, columns=list(set(chosen)), use_threads=False)
        else:
            parts = pa.ipc.open_stream(stream)
        for part in (pa.table(part).flatten() for part in parts):
            columns = [
                _as_strings(part[name].combine_chunks(), classes.get(name)) for name in chosen
            ]
            yield columns, np.arange(len(part)) + start
            start += len(part)


def _as_strings(column: pa.Array, class_names: list[str] | None) -> pa.Array:
    column.validate(full=True)
    if class_names and pa.types.is_integer(column.type):  # -1 stands for no label
        column = pa.array(class_names).take(pc.if_else(pc.less(column, 0), None, column))
    if column.type in (pa.string(), pa.large_string()) or pa.types.is_integer(column.type):
        return column.cast(pa.string()).fill_null("")
    return column_of(column.to_pylist())


def open_workbook(source: Source, sheet: str | None, wanted: Sequence[str], notes: Notes) -> Table:
    """Read the named sheet of an xlsx file, or else the one with the most rows of a table."""
    sheets = _read_sheets(source)
    sizes = {name: sum(len(row) > 1 for row in rows.values()) for name, rows in sheets.items()}
    named = [name for name in sheets if sheet and name.casefold() == sheet.casefold()]
    title = max(named or sheets, key=lambda name: (sizes[name], len(sheets[name])), default="")
    if sheet and not named:
        if len(sheets) > 1:
            raise NoSuchSheetError(
                f"{source.name}: has no sheet {quoted(sheet)}. Set --sheet from {listing(sheets)}."
            )
        notes.say(source.name, f"has no sheet {quoted(sheet)}; read its only one")
    if not sheet and (others := listing(n for n in sheets if n != title and sizes[n] > 1)):
        notes.say(source.name, f"read sheet {quoted(title)}, not {others}; --sheet chooses")
    if not sheets.get(title):
        raise InputError(f"{source.name}: the sheet {quoted(title)} is empty. Check the export.")
    places, rows = np.array(list(sheets[title])), list(sheets[title].values())
    first, has_header = find_header(rows[:HEAD_ROWS], wanted)
    notes.count(source.name, "skipped {} above the table", places[:first], "row")
    names = column_names(rows[first] if has_header else [], max(map(len, rows[first:])))
    start = first + has_header
    scan = partial(_scan_sheet, rows[start:], places[start:])
    return Table(source.name, "xlsx", names, scan, has_header, "row", sheet=title)


def _scan_sheet(
    rows: list[list[str]], places: np.ndarray, positions: Sequence[int], notes: Notes
) -> Iterator[Batch]:
    for start in range(0, len(rows), BATCH_ROWS):
        part = slice(start, start + BATCH_ROWS)
        yield scan_rows(rows[part], positions), places[part]


def _read_sheets(source: Source) -> dict[str, dict[int, list[str]]]:
    """The filled rows of each visible sheet, by row number."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    sheets: dict[str, dict[int, list[str]]] = {}
    with source.open() as stream, _damage_explained(source, "xlsx"):
        size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
        source.check_unpacked(size, limits.MAX_WORKBOOK_BYTES)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            for page in (page for page in book.worksheets if page.sheet_state == "visible"):
                page.reset_dimensions()
                rows = sheets[page.title] = {}
                for number, values in enumerate(page.values, 1):
                    cells = [unescape(cell_text(value)) for value in values]
                    while cells and not cells[-1].strip():
                        cells.pop()
                    if cells:
                        rows[number] = cells
    return sheets


def is_in_memory(data: Any) -> bool:
    """Whether `data` is a DataFrame or a mapping of columns, as opposed to files."""
    return hasattr(data, "columns") or hasattr(data, "keys")


def table_in_memory(data: Any, name: str) -> Table:
    """A table over a DataFrame or a mapping of columns. A DataFrame's index serves as `id`."""
    import pandas as pd

    if isinstance(data, Mapping):
        data = {key: list(values) for key, values in data.items()}
        if len({len(values) for values in data.values()}) > 1:
            sizes = " and ".join(f"{len(values):,} {key}" for key, values in data.items())
            raise InputError(f"{name}: the columns differ in length: {sizes} values.")
        data = pd.DataFrame(data, dtype=object)
    names = column_names([str(column) for column in data.columns])
    if not data.index.equals(pd.RangeIndex(len(data))) and "id" not in map(str.lower, names):
        data, names = data.assign(id=data.index.to_flat_index()), [*names, "id"]
    return Table(name, "in memory", names, partial(_scan_frame, data), unit="position")


def _scan_frame(frame: Any, positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
    for start in range(0, len(frame), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS]
        cells = (part.iloc[:, i].astype(object) for i in positions)
        columns = [column_of(each.where(each.notna(), None).tolist()) for each in cells]
        yield columns, np.arange(len(part)) + start
