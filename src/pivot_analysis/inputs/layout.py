"""The table that every format turns into, and where the header of a grid of cells is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.names import column_key, known_columns, printable
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.readings import Reading

HEAD_ROWS = 300
SAMPLE_ROWS = 2_000

#: Some columns of consecutive rows, as strings without nulls, and each row's place in the file.
Batch = tuple[list[pa.Array], np.ndarray]


@dataclass
class Table:
    """A table that can be streamed any number of times.

    Attributes:
        name: The file, for messages.
        format: The format's usual name.
        columns: The names. Without a header they are "1", "2" and so on.
        scan: Yields the columns at the given positions, a batch at a time.
        unit: What a row's place counts.
    """

    name: str
    format: str
    columns: list[str]
    scan: Callable[[Sequence[int], Notes], Iterator[Batch]]
    has_header: bool = True
    unit: str = "line"
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if len(self.columns) > limits.MAX_COLUMNS:
            raise InputError(
                f"{self.name}: has {len(self.columns):,} columns; the limit is "
                f"{limits.MAX_COLUMNS:,}. Put each example in a row of its own."
            )

    def batches(self, positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        """Stream some columns, without rows that repeat the header, as joined files have."""
        for columns, places in self.scan(positions, notes):
            repeats = np.full(len(places), self.has_header and len(set(positions)) > 1)
            for i, column in zip(positions, columns, strict=True):
                if repeats.any() and self.columns[i] != str(i + 1):
                    repeats &= np.asarray(pc.equal(trimmed(column), self.columns[i]))
            notes.count(self.name, "skipped {} repeating the header", places[repeats], self.unit)
            if not repeats.all():
                yield keep_rows((columns, places), ~repeats)

    @cached_property
    def sample(self) -> list[list[str]]:
        """For each column, its filled cells among rows spread over the first batch."""
        batch = next(self.batches(range(len(self.columns)), Notes()), None)
        if batch is None:
            raise InputError(f"{self.name}: has no rows of data. Check the export.")
        columns, places = batch
        rows = np.arange(0, len(places), -(-len(places) // SAMPLE_ROWS))
        return [list(filter(None, trimmed(column.take(rows)).to_pylist())) for column in columns]

    def reading(self, roles: Mapping[str, int], rows: int, classes_from: str | None) -> Reading:
        """The record of having read `rows` rows, with these columns in these roles."""
        columns = {role: self.columns[i] for role, i in roles.items() if self.format != "lines"}
        return Reading(
            self.name, self.format, self.encoding, self.sheet, columns, rows, classes_from
        )


def trimmed(strings: pa.Array) -> pa.Array:
    """The strings without their outer white space."""
    return pc.utf8_trim_whitespace(strings)


def is_filled(strings: pa.Array) -> np.ndarray:
    """Which strings are not empty."""
    return np.asarray(pc.binary_length(strings)) > 0


def keep_rows(batch: Batch, mask: np.ndarray) -> Batch:
    """The rows of a batch where `mask` is true."""
    return batch if mask.all() else ([column.filter(mask) for column in batch[0]], batch[1][mask])


def cell_text(value: object) -> str:
    """A typed cell as the text a person sees: nothing for a gap, `1` for 1.0, tokens joined."""
    if isinstance(value, str):
        return printable(value)
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(cell_text, value))
    return str(value)


def column_of(values: Sequence[Any]) -> pa.Array:
    """Cells of any type as Arrow strings."""
    try:
        return pa.array(values, pa.string()).fill_null("")
    except (pa.ArrowException, UnicodeError):
        return pa.array(map(cell_text, values), pa.string())


def scan_rows(rows: Sequence[Sequence[Any]], positions: Sequence[int]) -> list[pa.Array]:
    """The columns of rows of cells. Short rows are padded."""
    return [column_of([row[i] if i < len(row) else "" for row in rows]) for i in positions]


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str] = ()) -> tuple[int, bool]:
    """The first row of the table proper, under any titles, and whether it holds column names.

    `wanted` holds the column names that the user gave.
    """
    keys = [[column_key(cell) for cell in row] for row in rows]
    filled = [sum(map(bool, row)) for row in keys]
    candidates = [i for i, count in enumerate(filled) if count][:30]
    if not candidates:
        return 0, False

    def recurrences(i: int) -> int:
        """How many rows below repeat a cell of this one, as they do labels but not names."""
        others = (row for row in keys[i + 1 :] if row != keys[i])
        return sum(any(a and a == b for a, b in zip(keys[i], row, strict=False)) for row in others)

    known = known_columns(wanted)
    named = next((i for i in candidates if len(known.intersection(keys[i])) > 1), None)
    if named is not None and recurrences(named) < 3:
        return named, True
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    first = next(i for i in [*candidates, filled.index(usual)] if filled[i] > usual // 2)
    if recurrences(first):
        return first, False
    like_names = usual > 1 and not any(map(_reads_like_data, rows[first]))
    return first, like_names or not known.isdisjoint(keys[first])


def _reads_like_data(cell: str) -> bool:
    cell = cell.strip()
    return len(cell.split()) > 3 or len(cell) > 40 or cell.endswith((".", "!", "?", "。"))


def column_names(header: Sequence[str], width: int = 0) -> list[str]:
    """Trimmed names for at least `width` columns; one without a name is called by its number."""
    names = [printable(" ".join(cell.split())) for cell in header] + [""] * (width - len(header))
    return [name or str(number) for number, name in enumerate(names, 1)]


whole_characters = printable
