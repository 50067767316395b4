"""The table that every format turns into, and where the header of a grid of cells is."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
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
from pivot_analysis.messages import quoted

BATCH_ROWS = 32_768
HEAD_ROWS = 300
SAMPLE_ROWS = 2_000
_NOT_A_TOKEN = r"\S\s+\S|[\p{Han}\p{Hiragana}]{7}|\pL。"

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
        class_names: For columns of numbered classes, the names that the file declares.
    """

    name: str
    format: str
    columns: list[str]
    scan: Callable[[Sequence[int], Notes], Iterator[Batch]]
    has_header: bool = True
    unit: str = "line"
    encoding: str | None = None
    sheet: str | None = None
    class_names: Mapping[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.columns) > limits.MAX_COLUMNS:
            raise InputError(
                f"{self.name}: has {len(self.columns):,} columns; the limit is "
                f"{limits.MAX_COLUMNS:,}. Put each example in a row of its own."
            )

    def batches(
        self, positions: Sequence[int], notes: Notes, roles: Sequence[str] = ()
    ) -> Iterator[Batch]:
        """Stream some columns, without rows that repeat the header, as joined files have.

        `roles` says what the first columns are for. Each of their cells must be one value.
        """
        for columns, places in self.scan(positions, notes):
            repeats = np.full(len(places), self.has_header and len(set(positions)) > 1)
            for n, i in enumerate(positions):
                if pa.types.is_list(columns[n].type):
                    if n < len(roles):
                        self._require_tokens(columns[n], places, self.columns[i], roles[n], notes)
                    columns[n] = pc.binary_join(columns[n], " ")
                if repeats.any() and self.columns[i] != str(i + 1):
                    repeats &= np.asarray(pc.equal(trimmed(columns[n]), self.columns[i]))
            notes.count(self.name, "skipped {} repeating the header", places[repeats], self.unit)
            if not repeats.all():
                yield keep_rows((columns, places), ~repeats)

    def _require_tokens(
        self, lists: pa.Array, places: np.ndarray, name: str, role: str, notes: Notes
    ) -> None:
        """Refuse cells that hold lists or objects, unless they are the tokens of a text."""
        place = f"{self.name}, {self.unit} {places[np.argmax(pc.list_value_length(lists))]}"
        if role == "label":
            raise several_labels(place, name)
        if pc.any(pc.match_substring_regex(lists.flatten(), _NOT_A_TOKEN)).as_py():
            raise InputError(
                f"{place}: {quoted(name)} holds a list or an object, not one {role}. In JSON, name "
                f"the part with a dotted path, as in --{role}-column {name}.0 or {name}.0.text."
            )
        notes.say(self.name, f"took each list in {quoted(name)} as the tokens of one text")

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


def several_labels(place: str, value: str) -> InputError:
    """The error for multi-label data."""
    return InputError(
        f"{place}: {quoted(value)} holds several labels, and an example can have only one class. "
        "Make a column with one label in each row, and name it with --label-column."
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
    """Cells of any type as Arrow strings, or as lists of them if any cell is not one value."""
    with suppress(pa.ArrowException, UnicodeError):
        return pa.array(values, pa.string()).fill_null("")
    lists = [cell if isinstance(cell, list | tuple | np.ndarray) else [cell] for cell in values]
    if any(len(items) > 1 or isinstance(items[0], dict) for items in lists if len(items)):
        return pa.array([list(map(cell_text, items)) for items in lists], pa.list_(pa.string()))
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

    def unique(i: int) -> set[str]:
        """The cells of a row that do not come again below it, as labels do and names do not."""
        below = {cell for row in keys[i + 1 :] if row != keys[i] for cell in enumerate(row)}
        return {key for j, key in enumerate(keys[i]) if key and (j, key) not in below}

    match keys:
        case [["", name], [index, _], *_] if name and index.isdecimal():
            return 0, True  # pandas wrote one column beside its unnamed index
    known, stated = known_columns(wanted), {column_key(n) for n in wanted if not n.isdigit()}
    for i in candidates:
        if filled[i] > 1 and ((stated and stated <= set(keys[i])) or len(known & unique(i)) > 1):
            return i, True
    usual = Counter(filter(None, filled)).most_common(1)[0][0]
    first = next(i for i in [*candidates, filled.index(usual)] if filled[i] > usual // 2)
    like_names = unique(first) >= set(filter(None, keys[first])) and usual > 1
    like_names &= not any(map(_reads_like_data, rows[first]))
    return first, like_names or bool(known & unique(first))


def _reads_like_data(cell: str) -> bool:
    cell = cell.strip()
    return len(cell.split()) > 3 or len(cell) > 40 or cell.endswith((".", "!", "?", "。"))


def column_names(header: Sequence[str], width: int = 0) -> list[str]:
    """Trimmed names for at least `width` columns; one without a name is called by its number."""
    names = [printable(" ".join(cell.split())) for cell in header] + [""] * (width - len(header))
    return [name or str(number) for number, name in enumerate(names, 1)]
