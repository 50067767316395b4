"""Open a table in any supported format. The content tells the format, not the extension."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.decode import head_text
from pivot_analysis.inputs.delimited import open_delimited, sniff_separator
from pivot_analysis.inputs.json_tables import is_json_lines, open_json, open_json_lines
from pivot_analysis.inputs.layout import Batch, Table
from pivot_analysis.inputs.lines import is_filled, numbered_lines
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import PathLike, Source, as_source
from pivot_analysis.inputs.typed_tables import open_parquet, open_workbook

if TYPE_CHECKING:
    import pandas as pd

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", ".pq", ".xlsx", ".xlsm", *JSON_SUFFIXES)
_FASTTEXT_LABEL = r"(?:^|\s)__label__(?P<label>\S+)"
_JSON_START = re.compile(r'\s*(\[\s*(\[\s*)*[{"\]]|\[\s*\[\s*\[|\{\s*("[^"\n]*"\s*:|\}))')


@dataclass(frozen=True)
class LoadedTable:
    """A whole table as strings, indexed by each row's place in the file."""

    frame: pd.DataFrame
    warnings: list[str]
    has_header: bool


def open_table(
    path: PathLike | Source,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    wanted: Sequence[str] = (),
) -> Table:
    """A table that can be streamed. Plain lines are a table of one column.

    `wanted` holds column names that the user gave, which help to find the header.
    """
    source = as_source(path, encoding)
    magic = source.head(4)
    if magic == b"PAR1":
        return open_parquet(source)
    if magic == b"PK\x03\x04":
        return open_workbook(source, sheet, wanted)
    head = head_text(source)
    if not head.strip():
        raise InputError(f"{source.name}: is empty. Check the export.")
    if is_json_lines(head):
        return open_json_lines(source)
    if source.suffix in JSON_SUFFIXES or _JSON_START.match(head):
        return open_json(source, wanted)
    if is_fasttext(head):
        return _open_fasttext(source)
    separator = sniff_separator(head + "\n", source.suffix, wanted)
    return open_delimited(source, separator, wanted) if separator else plain_lines(source)


def read_table(
    path: PathLike | Source,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    wanted: Sequence[str] = (),
) -> LoadedTable:
    """Read a table that fits in memory. Cells stay as written; blank rows are left out."""
    table, notes = open_table(path, encoding=encoding, sheet=sheet, wanted=wanted), Notes()
    frame = to_frame(table, notes)
    return LoadedTable(frame, notes.messages(), table.has_header)


def to_frame(table: Table, notes: Notes, keep_blank: bool = False) -> pd.DataFrame:
    """Every row of `table` that is neither blank nor the header again."""
    import pandas as pd

    positions = range(len(table.columns))
    batches = list(table.batches(positions, notes))
    if not batches:
        raise InputError(f"{table.name}: has no rows of data. Check the export.")
    columns = [pa.chunked_array([batch.columns[i] for batch in batches]) for i in positions]
    places = np.concatenate([batch.places for batch in batches])
    trimmed = [pc.utf8_trim_whitespace(column) for column in columns]
    filled = np.any([is_filled(column) for column in trimmed], axis=0)
    repeats = repeats_header(table, positions, trimmed)
    notes.count(table.name, "skipped {} repeating the header", places[repeats], unit=table.unit)
    frame = pd.DataFrame({i: column.to_pandas() for i, column in enumerate(columns)})
    frame.columns, frame.index = pd.Index(table.columns), pd.Index(places, name=table.unit)
    return frame[(filled | keep_blank) & ~repeats]


def repeats_header(table: Table, positions: Sequence[int], columns: list[pa.Array]) -> np.ndarray:
    """Which rows hold the column names again, as happens when files are concatenated."""
    same = np.full(len(columns[0]), table.has_header and len(columns) > 1)
    for position, column in zip(positions, columns, strict=True):
        if same.any() and table.columns[position] != str(position + 1):
            same &= np.asarray(pc.equal(column, table.columns[position]))
    return same


def plain_lines(source: Source) -> Table:
    """The lines of a file as one unnamed column."""

    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        for lines, numbers in numbered_lines(source, notes):
            yield Batch([lines for _ in positions], numbers)

    return Table(source.name, ["1"], scan, has_header=False)


def is_fasttext(head: str) -> bool:
    """Whether most of the first lines carry a `__label__` token."""
    lines = [line for line in head.split("\n")[:50] if line.strip()]
    return sum(bool(re.search(_FASTTEXT_LABEL, line)) for line in lines) > len(lines) / 2


def _open_fasttext(source: Source) -> Table:
    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        for lines, numbers in numbered_lines(source, notes):
            single = np.asarray(pc.count_substring(lines, "__label__")) <= 1
            notes.count(source.name, "skipped {} with several labels", numbers[~single])
            lines, numbers = lines.filter(single), numbers[single]
            labels = pc.struct_field(pc.extract_regex(lines, _FASTTEXT_LABEL), "label")
            texts = pc.replace_substring_regex(lines, _FASTTEXT_LABEL, "")
            columns = [pc.utf8_trim_whitespace(texts), pc.fill_null(labels, "")]
            yield Batch([columns[i] for i in positions], numbers)

    return Table(source.name, ["text", "label"], scan)
