"""One file of a system's outputs, or of test sources, in any supported layout."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import (
    has_column,
    holds_fractions,
    holds_labels,
    holds_prose,
    named_column,
    undecided,
)
from pivot_analysis.inputs.delimited import open_delimited
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.names import (
    ROLES,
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
from pivot_analysis.messages import listing, quoted

#: In `sentiment.test.0.mit`, and perhaps in `output.1`, the number is the class of the sources.
_CLASS_IN_NAME = re.compile(r"(?:test|dev|valid|reference)\.(\d)(?:\.|$)|\D\.(\d)$")
_LIKE_OUTPUT = re.compile("output|generat|predict|hypoth|rewrit|respons|complet|decod|answer")
_NOT_OUTPUT = re.compile("ref|gold|expected|prompt|instruct|^system$")
_SYSTEM_COLUMNS = ("system", "systemname", "model", "modelname")
_LONGEST_NAME = 10  # words

Roles = dict[str, int | None]


@dataclass(frozen=True)
class TextFile:
    """Trimmed rows, indexed by their places in the `file` that each names.

    The columns are some of `source`, `output`, `target`, `source_class`, `id` and `system`.
    """

    name: str
    frame: pd.DataFrame
    reading: Reading

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"{self.frame['file'].iloc[row]}, {self.frame.index.name} {self.frame.index[row]}"


def read_texts(
    data: Any,
    needed: str,
    options: PairOptions,
    optional: Collection[str],
    classes: Sequence[str],
    notes: Notes,
) -> TextFile:
    """Read a file or a DataFrame.

    Args:
        data: The file or DataFrame.
        needed: The role that it must have, `source` or `output`.
        options: What the user said, with at most one output column.
        optional: The roles whose stated column may be in another file of the system instead.
        classes: The classes of the training data.
        notes: Receives the warnings.
    """
    if is_in_memory(data):
        table, in_name = table_in_memory(data, f"{needed}s"), None
    else:
        table = _open(Source(data, options.encoding), options, notes)
        in_name = _CLASS_IN_NAME.search(plain_name(table.name))
    numbered = in_name and (in_name[1] or in_name[2])
    given = {role: options.column(role) for role in ("source", "target", "id", needed)}
    absent = [role for role in optional if (name := given[role]) and not has_column(table, name)]
    if needed == "output":  # a column's number refers to the outputs' file before the sources'
        absent = [role for role in absent if not str(given[role]).isdecimal()]
    given |= dict.fromkeys(absent)
    if table.has_header:
        found = _by_names(table, needed, given, classes, notes)
        found |= dict.fromkeys(absent if needed == "output" else ())
    elif len(table.columns) > 1:
        found = _by_position(table, needed, given, numbered, notes)
    else:
        found = {needed: 0}
    roles = {role: i for role, i in found.items() if i is not None}
    frame, origin = to_frame(table, roles, notes).assign(file=table.name), None
    if "target" in roles or "source_class" in roles:
        origin = f"{'targets' if 'target' in roles else 'source classes'} from a column"
    elif in_name and not table.has_header and (in_name[1] or options.target is None):
        frame["source_class"], origin = numbered, f"source class {numbered} from the file's name"
        if in_name[2]:
            notes.say(table.name, f"took {origin}; if that is no class, give --target")
    return TextFile(table.name, frame, table.reading(roles, len(frame), origin))


def _open(source: Source, options: PairOptions, notes: Notes) -> Table:
    """Without a table's extension, a file is a table only by its tabs or by known column names."""
    table = open_table(source, notes, options.sheet, options.wanted)
    if table.encoding and re.search(r"^S-\d+\t.*\n(T-.*\n)?H-\d+\t", source.head_text, re.M):
        raise InputError(
            f"{source.name}: is a log of fairseq. Extract the outputs with `grep ^D- | sort -V | "
            "cut -f3`, the sources with `grep ^S- | sort -V | cut -f2`, and give SOURCES:OUTPUTS."
        )
    known = known_columns(options.wanted)
    if table.has_header and not known.isdisjoint(map(column_key, table.columns)):
        return table
    if source.suffix in TABLE_SUFFIXES or not table.format.startswith(("CSV", "TSV")):
        if table.has_header:
            notes.say(source.name, f"took {listing(table.columns)} as the names of its columns")
        return table
    if table.format == "TSV" and sum(map(bool, table.sample)) > 1:
        return open_delimited(source, "\t", None)
    return plain_lines(source)


def _by_names(
    table: Table, needed: str, given: Mapping[str, str | None], classes: Sequence[str], notes: Notes
) -> Roles:
    roles: Roles = {}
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
    if (column := roles[needed]) is None:
        raise undecided(table, needed)
    if needed == "output":
        named = (free[key] for key in _SYSTEM_COLUMNS if key in free)
        roles["system"] = next((i for i in named if _are_names(table.sample[i])), None)
        if not given["output"] and (rivals := _rivals(table, column, free, column == spare)):
            raise undecided(table, "output", [column, *rivals])
    return roles


def _rivals(table: Table, column: int, free: Mapping[str, int], any_name: bool) -> list[int]:
    """The columns of other sentences that could be the output, by their names or by `any_name`."""
    usual = " ".join(ROLES["output"]).split()
    named = [key for key in free if any_name or key in usual or _LIKE_OUTPUT.search(key)]
    found = [free[key] for key in named if not _NOT_OUTPUT.search(key)]
    cells = table.sample
    return [i for i in found if cells[i] != cells[column] and holds_prose(cells[i])]


def _are_names(cells: list[str]) -> bool:
    """Whether cells name systems, and are not a chat model's system prompts or its outputs."""
    words = [cell.split() for cell in set(cells)]
    return not any(
        len(each) > _LONGEST_NAME or (len(each) > 2 and each[-1][-1] in ".!?:") for each in words
    )


def _are_sentences(cells: list[str], classes: Sequence[str]) -> bool:
    keys = {label_key(name) for name in classes}
    strangers = Counter(cell for cell in cells if label_key(cell) not in keys)
    # Chinese and Japanese sentences have no spaces, but unlike class names they seldom repeat.
    wordy = (n for cell, n in strangers.items() if " " in cell or (not cell.isascii() and n == 1))
    return sum(wordy) > len(cells) / 2


def _by_position(
    table: Table, needed: str, given: Mapping[str, str | None], numbered: str | None, notes: Notes
) -> Roles:
    """No header: perhaps an id, the source, perhaps a reference, the output, perhaps a class."""
    numbers = {role: name for role, name in given.items() if name and name.isdecimal()}
    roles: Roles = {role: named_column(table, role, name) for role, name in numbers.items()}
    cells = table.sample
    free = [i for i in range(len(cells)) if i not in roles.values() and cells[i]]
    missing = [role for role in ("source", "output") if role not in roles]
    if len(free) > len(missing):
        first, last = cells[free[0]], cells[free[-1]]
        if all(map(str.isdecimal, first)) and len(set(first)) == len(first):
            roles.setdefault("id", free.pop(0))
        # Stated columns may leave a score over, which is no class.
        is_class = all(re.fullmatch(r"\S{1,20}", cell) for cell in last) and not holds_fractions(
            last
        )
        if len(free) > len(missing) and is_class and "target" not in roles:
            is_side = numbered in last and all(map(str.isdecimal, last))
            roles["source_class" if is_side else "target"] = free.pop()
            if not is_side:
                notes.say(table.name, "has no header; took the last column as the target class")
    texts = [i for i in free if _holds_texts(cells[i])]
    if needed == "source":
        return {"source": next(iter(texts), 0), **roles}
    if "output" in roles:
        return {"source": next((i for i in texts if i < (roles["output"] or 0)), None), **roles}
    if texts != free or not len(missing) <= len(texts) <= len(missing) + 1:
        raise InputError(
            f"{table.name}: has {len(cells)} columns, between tabs or commas, and no header that "
            "says what they hold. Give the outputs' number with --output-column, and the "
            "sources', if they are there, with --source-column."
        )
    if len(texts) > len(missing):
        notes.say(table.name, "has no header; took its columns as source, reference and output")
    return {"source": texts[0], "output": texts[-1], **roles}


def _holds_texts(cells: list[str]) -> bool:
    """Whether a column holds neither numbers nor labels of one word."""
    has_letters = sum(any(map(str.isalpha, cell)) for cell in cells) > len(cells) / 2
    return has_letters and not (holds_labels(cells) and all(" " not in cell for cell in cells))
