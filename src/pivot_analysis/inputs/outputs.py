"""One file of a system's outputs, or of test sources, in any supported layout."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import holds_prose, named_column, undecided
from pivot_analysis.inputs.decode import head_text
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.names import KNOWN_COLUMNS, column_key, label_key
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import Source, plain_name
from pivot_analysis.inputs.table import TABLE_SUFFIXES, open_table, plain_lines, to_frame
from pivot_analysis.inputs.typed_tables import table_in_memory
from pivot_analysis.messages import quoted

#: `sentiment.test.0.mit` and `output.1`: the number is the class of the sources.
_SIDE_IN_NAME = re.compile(r"(?:test|dev|valid|reference)\.(\d)(?:\.|$)|\.(\d)$")


@dataclass(frozen=True)
class PairColumns:
    """What a user can say about the columns of an output file."""

    source: str | None = None
    output: str | None = None
    target: str | None = None
    id: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @property
    def wanted(self) -> list[str]:
        """The column names that the user gave."""
        return [str(name) for name in (self.source, self.output, self.target, self.id) if name]


@dataclass(frozen=True)
class TextFile:
    """A file's rows by their place in it. Bare lines have the one column `text`; tables have some
    of `source`, `output`, `target`, `source_class` and `id`."""

    name: str
    frame: pd.DataFrame

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"{self.name}, {self.frame.index.name} {self.frame.index[row]}"


def read_texts(
    data: Any, columns: PairColumns, classes: Sequence[str], notes: Notes, *, sources: bool = False
) -> TextFile:
    """Read a file or a DataFrame of outputs; with `sources`, one that needs to have no outputs."""
    if hasattr(data, "columns") or hasattr(data, "keys"):
        table = table_in_memory(data, "sources" if sources else "outputs")
        return TextFile(table.name, _by_names(table, columns, classes, notes, sources))
    source = Source(data, columns.encoding)
    table = _open(source, columns)
    if table.has_header and (source.suffix in TABLE_SUFFIXES or _has_known_names(table, columns)):
        return TextFile(source.name, _by_names(table, columns, classes, notes, sources))
    if len(table.columns) > 1 or source.suffix in TABLE_SUFFIXES:
        frame = _by_position(table, columns, notes, _side_in_name(source.name))
    else:
        lines = read_lines(source, notes=notes)
        frame = pd.DataFrame({"text": lines}, pd.RangeIndex(1, len(lines) + 1, name="line"))
    if (side := _side_in_name(source.name)) and not {"target", "source_class"} & set(frame):
        frame["source_class"] = side
    return TextFile(source.name, frame)


def _open(source: Source, columns: PairColumns) -> Table:
    """Without a table's extension, commas are part of the text unless a header says otherwise."""
    table = open_table(source, sheet=columns.sheet, wanted=columns.wanted)
    if source.suffix in TABLE_SUFFIXES or table.unit != "line" or _has_known_names(table, columns):
        return table
    head = head_text(source)
    return table if "\t" in head or head.lstrip().startswith("{") else plain_lines(source)


def _has_known_names(table: Table, columns: PairColumns) -> bool:
    known = KNOWN_COLUMNS | {column_key(name) for name in columns.wanted}
    return table.has_header and any(column_key(name) in known for name in table.columns)


def _side_in_name(name: str) -> str | None:
    match = _SIDE_IN_NAME.search(plain_name(Path(name)))
    return (match[1] or match[2]) if match else None


def _by_names(
    table: Table, columns: PairColumns, classes: Sequence[str], notes: Notes, sources: bool
) -> pd.DataFrame:
    roles: dict[str, int | None] = {}
    given = {"source": columns.source, "target": columns.target, "id": columns.id}
    if not sources:
        given["output"] = columns.output
    for role in sorted(given, key=lambda role: given[role] is None):
        roles[role] = named_column(table, role, given[role], roles.values())
    roles["source_class"] = named_column(table, "source_class", taken=roles.values())
    target, keys = roles["target"], {label_key(name) for name in classes}
    if target is not None and not columns.target and _holds_sentences(table.sample[target], keys):
        roles["target"] = None
    if sources:
        if roles["source"] is None:
            roles["source"] = named_column(table, "text", taken=roles.values())
        if roles["source_class"] is None:
            roles["source_class"] = named_column(table, "label", taken=[*roles.values(), target])
    else:
        _settle_spare_target(table, roles, notes)
    needed = "source" if sources else "output"
    if roles[needed] is None:
        raise undecided(table, needed, [])
    frame = to_frame(table, notes, keep_blank=len(table.columns) == 1)
    return pd.DataFrame({role: frame.iloc[:, i] for role, i in roles.items() if i is not None})


def _holds_sentences(cells: list[str], class_keys: set[str]) -> bool:
    strangers = [cell for cell in cells if label_key(cell) not in class_keys]
    # Chinese and Japanese sentences have no spaces, but unlike class names they seldom repeat.
    wordy = sum(" " in c or (not c.isascii() and strangers.count(c) == 1) for c in strangers)
    return holds_prose(cells) if len(set(strangers)) > 5 else wordy > len(cells) / 2


def _settle_spare_target(table: Table, roles: dict[str, int | None], notes: Notes) -> None:
    """A `target` column of sentences is the output if there is no other, and else a reference."""
    keys = [column_key(name) for name in table.columns]
    free = {key: i for i, key in enumerate(keys) if i not in roles.values()}
    spare = free.get("target", free.get("tgt"))
    if spare is not None and roles["output"] is None:
        roles["output"] = spare
        notes.say(table.name, f"took the sentences in {quoted(table.columns[spare])} as outputs")
    elif roles["target"] is None and roles["source_class"] is None:
        unused = spare if spare is not None else free.get("label", free.get("style"))
        if unused is not None and roles["output"] is not None:
            name = quoted(table.columns[unused])
            notes.say(table.name, f"ignored column {name}; --target-column names the target class")


def _by_position(
    table: Table, columns: PairColumns, notes: Notes, side: str | None
) -> pd.DataFrame:
    """No header: source, [reference,] output and perhaps a class, in that order."""
    frame = to_frame(table, notes, keep_blank=len(table.columns) == 1)
    if table.has_header:  # a first pair so short that it looked like column names
        first = pd.DataFrame([table.columns], pd.Index([1], name=table.unit), frame.columns)
        frame = pd.concat([first, frame])
    cells = [frame.iloc[:, i] for i in range(frame.shape[1])]
    if len(cells) == 1:
        return pd.DataFrame({"text": cells[0]})
    while len(cells) > 2 and not cells[-1].str.strip().any():
        cells.pop()
    roles: dict[str, pd.Series] = {}
    if len(cells) > 2 and cells[0].str.fullmatch(r"\s*\d+\s*").all() and cells[0].is_unique:
        roles["id"] = cells.pop(0)
    if len(cells) > 2 and cells[-1].str.fullmatch(r"\s*\S{0,20}\s*").all():
        numbered = cells[-1].str.fullmatch(r"\s*\d?\s*").all()
        is_side = numbered and side is not None and (cells[-1].str.strip() == side).any()
        roles["source_class" if is_side else "target"] = cells.pop()
        if not is_side:
            notes.say(table.name, "has no header; took the last column as the target class")
    if len(cells) > 3 and not (columns.source and columns.output):
        raise InputError(
            f"{table.name}: has {frame.shape[1]} columns and no header. Give the numbers of two "
            "of them with --source-column and --output-column."
        )
    if len(cells) == 3 and not columns.output:
        notes.say(table.name, "has no header; took its columns as source, reference and output")
    roles |= {"source": cells[0], "output": cells[-1]}
    for role in ("source", "output", "target", "id"):
        if (name := getattr(columns, role)) and str(name).isdecimal():
            roles[role] = frame.iloc[:, named_column(table, role, name) or 0]
    return pd.DataFrame(roles)
