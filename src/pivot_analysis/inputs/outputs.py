"""One file of a system's outputs, or of test sources, in any supported layout."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import holds_prose, named_column, undecided
from pivot_analysis.inputs.delimited import open_delimited
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.names import (
    TABLE_SUFFIXES,
    column_key,
    known_columns,
    label_key,
    plain_name,
)
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.source import Source
from pivot_analysis.inputs.table import open_table, plain_lines, to_frame
from pivot_analysis.inputs.typed_tables import is_in_memory, table_in_memory
from pivot_analysis.messages import quoted

#: `sentiment.test.0.mit` and `output.1`: the number is the class of the sources.
_CLASS_IN_NAME = re.compile(r"(?:test|dev|valid|reference)\.(\d)(?:\.|$)|\.(\d)$")

Roles = dict[str, int | None]


@dataclass(frozen=True)
class TextFile:
    """Trimmed rows, indexed by their places in the `file` that each names.

    The columns are some of `source`, `output`, `target`, `source_class` and `id`.
    """

    name: str
    frame: pd.DataFrame
    readings: Sequence[Reading]

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"{self.frame['file'].iloc[row]}, {self.frame.index.name} {self.frame.index[row]}"


def read_texts(
    data: Any, needed: str, options: PairOptions, classes: Sequence[str], notes: Notes
) -> TextFile:
    """Read a file or a DataFrame. `needed` is the role that it must have: source or output."""
    if is_in_memory(data):
        table, numbered = table_in_memory(data, f"{needed}s"), None
    else:
        table = _open(Source(data, options.encoding), options, notes)
        match = _CLASS_IN_NAME.search(plain_name(table.name))
        numbered = match and (match[1] or match[2])
    if table.has_header:
        found = _by_names(table, needed, options, classes, notes)
    elif len(table.columns) > 1:
        found = _by_position(table, options, notes, numbered)
    else:
        found = {needed: 0}
    roles = {role: i for role, i in found.items() if i is not None}
    frame = to_frame(table, list(roles.values()), notes).set_axis(list(roles), axis=1)
    frame = frame.assign(**{role: frame[role].str.strip() for role in roles}, file=table.name)
    origin = None
    if "target" in roles or "source_class" in roles:
        origin = f"{'targets' if 'target' in roles else 'source classes'} from a column"
    elif numbered and not table.has_header:
        frame["source_class"] = numbered
        origin = f"source class {numbered} from the file's name"
    return TextFile(table.name, frame, [table.reading(roles, len(frame), origin)])


def _open(source: Source, options: PairOptions, notes: Notes) -> Table:
    """Without a table's extension, a file is a table only by its tabs or by known column names."""
    table = open_table(source, notes, options.sheet, options.wanted)
    if source.suffix in TABLE_SUFFIXES or not table.format.startswith(("CSV", "TSV")):
        return table
    known = known_columns(options.wanted)
    if table.has_header and not known.isdisjoint(map(column_key, table.columns)):
        return table
    if table.format == "TSV":
        return open_delimited(source, "\t", None)
    return plain_lines(source)


def _by_names(
    table: Table, needed: str, options: PairOptions, classes: Sequence[str], notes: Notes
) -> Roles:
    roles: Roles = {}
    given = {role: options.column(role) for role in ("source", "target", "id", needed)}
    for role in sorted(given, key=lambda role: given[role] is None):
        roles[role] = named_column(table, role, given[role], roles.values())
    roles["source_class"] = named_column(table, "source_class", taken=roles.values())
    target = roles["target"]
    if target is not None and not given["target"] and _are_sentences(table.sample[target], classes):
        roles["target"] = None  # a reference, or else the output
    free = {column_key(name): i for i, name in enumerate(table.columns) if i not in roles.values()}
    spare = free.get("target", free.get("tgt"))
    if needed == "source":
        for role, name in (("source", "text"), ("source_class", "label")):
            if roles[role] is None:
                roles[role] = named_column(table, name, taken=[*roles.values(), spare])
    elif roles["output"] is None and spare is not None:
        roles["output"] = spare
        notes.say(table.name, f"took the sentences in {quoted(table.columns[spare])} as outputs")
    elif roles["target"] is None and roles["source_class"] is None:
        for key in sorted(free.keys() & {"target", "tgt", "label", "style"}):
            name = quoted(table.columns[free[key]])
            notes.say(table.name, f"ignored column {name}; --target-column names the target class")
    if roles[needed] is None:
        raise undecided(table, needed)
    return roles


def _are_sentences(cells: list[str], classes: Sequence[str]) -> bool:
    keys = {label_key(name) for name in classes}
    strangers = [cell for cell in cells if label_key(cell) not in keys]
    if len(set(strangers)) > 5:
        return holds_prose(cells)
    # Chinese and Japanese sentences have no spaces, but unlike class names they seldom repeat.
    wordy = sum(" " in c or (not c.isascii() and strangers.count(c) == 1) for c in strangers)
    return wordy > len(cells) / 2


def _by_position(table: Table, options: PairOptions, notes: Notes, numbered: str | None) -> Roles:
    """No header: perhaps an id, the source, perhaps a reference, the output, perhaps a class."""
    cells, free, roles = table.sample, list(range(len(table.columns))), Roles()
    while len(free) > 2 and not cells[free[-1]]:
        free.pop()
    if len(free) > 2 and all(map(str.isdecimal, cells[0])) and len(set(cells[0])) == len(cells[0]):
        roles["id"] = free.pop(0)
    if len(free) > 2 and all(re.fullmatch(r"\S{1,20}", cell) for cell in cells[free[-1]]):
        if numbered in cells[free[-1]] and all(map(str.isdecimal, cells[free[-1]])):
            roles["source_class"] = free.pop()
        else:
            roles["target"] = free.pop()
            notes.say(table.name, "has no header; took the last column as the target class")
    if len(free) > 3 and not (options.column("source") and options.column("output")):
        raise InputError(
            f"{table.name}: has {len(table.columns)} columns and no header. Give the numbers of "
            "two of them with --source-column and --output-column."
        )
    if len(free) == 3 and not options.column("output"):
        notes.say(table.name, "has no header; took its columns as source, reference and output")
    roles |= {"source": free[0], "output": free[-1]}
    for role in ("source", "output", "target", "id"):
        if (number := options.column(role) or "").isdecimal():
            roles[role] = named_column(table, role, number)
    return roles
