"""What every table format turns into, and where the header of a grid of cells is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.names import KNOWN_COLUMNS, column_key
from pivot_analysis.inputs.notes import Notes

HEADER_SEARCH_ROWS = 30
SAMPLE_ROWS = 2_000
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Batch:
    """Some columns of consecutive rows, as strings without nulls, and where each row starts."""

    columns: list[pa.Array]
    places: np.ndarray


@dataclass
class Table:
    """A table that can be streamed any number of times.

    `scan(positions, notes)` yields the columns at those positions. `unit` is what a row's place
    counts. A table without a header has the columns "1", "2" and so on.
    """

    name: str
    columns: list[str]
    scan: Callable[[Sequence[int], Notes], Iterator[Batch]]
    has_header: bool = True
    unit: str = "line"
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_width(self.name, len(self.columns))

    def batches(self, positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        """Stream some columns; what is skipped or repaired goes to `notes`."""
        for remark in self.remarks:
            notes.say(self.name, remark)
        return (batch for batch in self.scan(positions, notes) if len(batch.places))

    @cached_property
    def sample(self) -> list[list[str]]:
        """For each column, its filled cells among rows spread over the first batch."""
        batch = next(self.batches(range(len(self.columns)), Notes()), None)
        if batch is None:
            raise InputError(f"{self.name}: has no rows of data. Check the export.")
        rows = np.arange(0, len(batch.places), -(-len(batch.places) // SAMPLE_ROWS))
        cells = (column.take(rows).to_pylist() for column in batch.columns)
        return [[cell.strip() for cell in column if cell.strip()] for column in cells]


def check_width(name: str, width: int) -> None:
    """Refuse a table with absurdly many columns."""
    if width > limits.MAX_COLUMNS:
        raise InputError(
            f"{name}: has {width:,} columns; the limit is {limits.MAX_COLUMNS:,}. "
            "Put each example in a row of its own."
        )


def cell_text(value: object) -> str:
    """A typed cell as the text a person sees: nothing for a gap, `1` for 1.0, tokens joined."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(cell_text(item) for item in value)
    return str(value)


def string_array(cells: Sequence[str]) -> pa.Array:
    """Arrow strings. Halves of an emoji that was cut in two become the replacement character."""
    try:
        return pa.array(cells, pa.string())
    except UnicodeEncodeError:
        return pa.array([whole_characters(cell) for cell in cells], pa.string())


def whole_characters(text: str) -> str:
    """`text` with lone surrogates replaced, so that it can be written as UTF-8."""
    return _SURROGATE.sub("\ufffd", text)


def batch_of(
    rows: Sequence[Sequence[str]], places: Sequence[int], positions: Sequence[int]
) -> Batch:
    """A batch from rows of cells; short rows are padded."""
    columns = [string_array([row[i] if i < len(row) else "" for row in rows]) for i in positions]
    return Batch(columns, np.asarray(places, np.int64))


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str] = ()) -> tuple[int, bool]:
    """The first row of the table proper, under any titles, and whether it holds column names."""
    known = KNOWN_COLUMNS | {column_key(name) for name in wanted if not name.isdigit()}
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    candidates = [i for i, count in enumerate(filled) if count][:HEADER_SEARCH_ROWS]
    if not candidates:
        return 0, False
    names = {i: len({column_key(cell) for cell in rows[i]} & known) for i in candidates}
    named = next((i for i in candidates if names[i] >= 2), None)
    if named is not None and not _recurs(rows, named, times=3):
        return named, True
    usual = Counter(count for count in filled if count).most_common(1)[0][0]
    enough = usual if usual <= 2 else max(2, usual // 2 + 1)
    first = next((i for i in candidates if filled[i] >= enough), candidates[0])
    if _recurs(rows, first):
        return first, False
    return first, bool(names[first]) or (usual > 1 and not any(map(_reads_like_data, rows[first])))


def _recurs(rows: Sequence[Sequence[str]], index: int, times: int = 1) -> bool:
    """Whether a cell of the row comes again below it, as labels do and column names do not."""
    row = [cell.strip().casefold() for cell in rows[index]]
    below = ([cell.strip().casefold() for cell in other] for other in rows[index + 1 :])
    hits = sum(
        any(a and a == b for a, b in zip(row, other, strict=False))
        for other in below
        if other != row
    )
    return hits >= times


def _reads_like_data(cell: str) -> bool:
    cell = cell.strip()
    return len(cell.split()) > 3 or len(cell) > 40 or cell.endswith((".", "!", "?", "。"))


def column_names(header: Sequence[str] | None, width: int) -> list[str]:
    """Trimmed names; a column without one is called by its number."""
    cells = [whole_characters(" ".join(cell.split())) for cell in header or ()]
    return [cells[i] if i < len(cells) and cells[i] else str(i + 1) for i in range(width)]
