"""Open a table in any supported format. The content tells the format, not the extension."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.delimited import find_separator, open_delimited
from pivot_analysis.inputs.layout import Batch, Table, is_filled, keep_rows, trimmed
from pivot_analysis.inputs.lines import raw_lines
from pivot_analysis.inputs.names import JSON_SUFFIXES
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.records import open_json
from pivot_analysis.inputs.source import PathLike, Source
from pivot_analysis.inputs.typed_tables import open_arrow, open_workbook

if TYPE_CHECKING:
    import pandas as pd

_FASTTEXT_LABEL = r"(?:^|\s)__label__(?P<label>\S+)"
_JSON_START = re.compile(r'\s*(\[\s*(\[\s*)*[{"\]]|\[\s*\[\s*\[|\{\s*("[^"\n]*"\s*:|\}))')


@dataclass(frozen=True)
class LoadedTable:
    """A whole table as strings, indexed by each row's place in the file."""

    frame: pd.DataFrame
    warnings: list[str]
    reading: Reading


def read_table(
    path: PathLike,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    wanted: Sequence[str] = (),
) -> LoadedTable:
    """Read a table that fits in memory. Cells stay as written; blank rows are left out."""
    notes = Notes()
    table = open_table(Source(path, encoding), notes, sheet, wanted)
    frame = to_frame(table, None, notes)
    return LoadedTable(frame, notes.messages(), table.reading({}, len(frame), None))


def open_table(
    source: Source, notes: Notes, sheet: str | None = None, wanted: Sequence[str] = ()
) -> Table:
    """A table that can be streamed. Plain lines are a table of one column.

    `wanted` holds column names that the user gave, which help to find the header.
    """
    if source.head.startswith((b"PAR1", b"\xff\xff\xff\xff")):
        return open_arrow(source)
    if source.head.startswith(b"PK\x03\x04"):
        return open_workbook(source, sheet, wanted, notes)
    if not source.head_text.strip():
        raise InputError(f"{source.name}: is empty. Check the export.")
    if source.suffix in JSON_SUFFIXES or _JSON_START.match(source.head_text):
        return open_json(source, wanted, notes)
    if most_lines_match(source, _FASTTEXT_LABEL):
        scan = partial(_scan_fasttext, source)
        return Table(source.name, "fastText", ["text", "label"], scan, encoding=source.encoding)
    separator = find_separator(source, wanted)
    return open_delimited(source, separator, wanted) if separator else plain_lines(source)


def most_lines_match(source: Source, pattern: str) -> bool:
    """Whether most of a file's first lines hold `pattern`."""
    lines = [line for line in source.head_text.split("\n")[:50] if line.strip()]
    return sum(bool(re.search(pattern, line)) for line in lines) > len(lines) / 2


def plain_lines(source: Source) -> Table:
    """The lines of a file as one unnamed column."""
    scan = partial(_scan_lines, source)
    return Table(source.name, "lines", ["1"], scan, has_header=False, encoding=source.encoding)


def _scan_lines(source: Source, positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
    for lines, numbers in raw_lines(source, notes):
        yield [lines for _ in positions], numbers


def _scan_fasttext(source: Source, positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
    for lines, numbers in raw_lines(source, notes):
        labels = pc.struct_field(pc.extract_regex(lines, _FASTTEXT_LABEL), "label")
        texts = trimmed(pc.replace_substring_regex(lines, _FASTTEXT_LABEL, ""))
        columns = [texts, labels.fill_null("")]
        single = np.asarray(pc.count_substring(lines, "__label__")) <= 1
        notes.count(source.name, "skipped {} with several labels", numbers[~single])
        yield keep_rows(([columns[i] for i in positions], numbers), single)


def to_frame(table: Table, roles: Mapping[str, int] | None, notes: Notes) -> pd.DataFrame:
    """The column for each role, or else all columns, indexed by the rows' places.

    Blank rows are left out, except from a table of one column, where they are empty texts.
    """
    import pandas as pd

    names, everything = list(roles or table.columns), range(len(table.columns))
    positions = list(roles.values() if roles else everything)
    if len(positions) == 1:  # only the other columns tell an empty text from a blank row
        positions += [i for i in everything if i != positions[0]]
    frames = []
    for columns, places in table.batches(positions, notes, list(roles or ())):
        if len(columns) > 1:
            filled = np.any([is_filled(trimmed(column)) for column in columns], axis=0)
            columns, places = keep_rows((columns, places), filled)
        cells = [trimmed(column) if roles else column for column in columns[: len(names)]]
        frame = pa.table(cells, names=[str(i) for i in range(len(names))]).to_pandas()
        frames.append(frame.set_axis(pd.Index(places, name=table.unit)))
    if not frames:
        raise InputError(f"{table.name}: has no rows of data. Check the export.")
    return pd.concat(frames).set_axis(names, axis=1)
