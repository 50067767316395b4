"""Which column holds what: as the user says, else by its name, else by its content."""

import re
from collections.abc import Collection

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.names import ROLES, SPLIT_NAMES, column_key, label_key
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.messages import listing, quoted


def named_column(
    table: Table, role: str, given: str | None = None, taken: Collection[int | None] = ()
) -> int | None:
    """The column that the user gave for `role`, or else one with a usual name, if any."""
    if given is not None:
        return _given_column(table, role, str(given))
    keys = [column_key(column) for column in table.columns]
    for tier in ROLES[role]:
        found = [i for i, key in enumerate(keys) if key in tier.split() and i not in taken]
        if len(found) > 1 and role != "id":
            raise undecided(table, role, found)
        if found:
            return found[0]
    return None


def has_column(table: Table, name: str) -> bool:
    """Whether a column has this name."""
    return column_key(name) in map(column_key, table.columns)


def _given_column(table: Table, role: str, name: str) -> int:
    """The column with this name, in any case, or with this number, counting from 1."""
    found = [i for i, column in enumerate(table.columns) if column == name] or [
        i for i, column in enumerate(table.columns) if column_key(column) == column_key(name)
    ]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return int(name) - 1
    problem = f"has {len(found)} columns" if found else "has no column"
    raise InputError(
        f"{table.name}: {problem} named {quoted(name)}. Set {_flag(role)} to one of "
        f"{listing(table.columns)}, or to a column's number."
    )


def _flag(role: str) -> str:
    return "--class-columns" if role == "class" else f"--{role}-column"


def undecided(table: Table, role: str, candidates: Collection[int] = ()) -> InputError:
    """The error for a role that no column, or more than one, could have."""
    if candidates:
        names = listing(table.columns[i] for i in candidates)
        problem = f"the {role} could be in any of the columns {names}"
    else:
        problem = f"found no {role} column among {listing(table.columns)}"
    fix = "Remove all but one" if role == "source_class" else f"Name it with {_flag(role)}"
    if role == "text" and candidates:
        fix += ", or give --class-columns if each is a class"
    return InputError(f"{table.name}: {problem}. {fix}.")


def holds_labels(cells: list[str]) -> bool:
    """Whether a column's cells are short and repeat."""
    distinct = {label_key(cell) for cell in set(cells)}
    few = len(distinct) <= min(limits.MAX_CLASSES, max(len(cells) // 2, 1))
    return bool(cells) and few and all(len(label.split()) <= 4 for label in distinct)


def holds_fractions(cells: list[str]) -> bool:
    """Whether a column's cells are numbers, some of them not whole."""
    numbers = all(re.fullmatch(r"[-+]?\d*[.,]?\d+(e-?\d+)?", cell) for cell in cells)
    return numbers and any(re.search(r"[.,]0*[1-9]", cell) for cell in cells)


def holds_prose(cells: list[str]) -> bool:
    """Whether a column's cells are mostly of several words, or in a script without spaces."""
    wordy = sum(
        any(map(str.isalpha, cell)) and (" " in cell or not cell.isascii()) for cell in cells
    )
    return wordy > len(cells) / 2 and not holds_labels(cells)


def text_and_label(
    table: Table, text_column: str | None, label_column: str | None, notes: Notes
) -> tuple[dict[str, int], str]:
    """The positions of the `text` and the `label`, and how the label's column was found."""
    if len(table.columns) == 1:
        raise InputError(
            f"{table.name}: has only one column, so the text or the label is missing. Give a "
            "table with both (see --text-column and --label-column), or one file per class."
        )
    label = None if label_column is None else named_column(table, "label", label_column)
    text = named_column(table, "text", text_column, [label])
    if label is None:
        label = named_column(table, "label", taken=[text])
    if text is not None and label is not None:
        if text == label:
            raise InputError(f"{table.name}: --text-column and --label-column name one column.")
        return {"text": text, "label": label}, "classes from a column"
    cells = table.sample
    taken = {text, label, named_column(table, "id"), split_column(table, None, Notes())}
    free = [i for i in range(len(cells)) if i not in taken and cells[i]]
    if text is None:
        prose = [i for i in free if holds_prose(cells[i])]
        text = _only(table, "text", prose or [i for i in free if not holds_labels(cells[i])])
    if label is None:
        found = [i for i in free if i != text and holds_labels(cells[i])]
        found = found or [i for i in free if holds_fractions(cells[i])]
        label = _only(table, "label", [i for i in found if len(set(cells[i])) > 1] or found)
    notes.say(
        table.name,
        f"took column {quoted(table.columns[text])} as the text and "
        f"{quoted(table.columns[label])} as the label; --text-column and --label-column choose",
    )
    return {"text": text, "label": label}, "classes from a column, guessed by its content"


def _only(table: Table, role: str, candidates: list[int]) -> int:
    if len(candidates) != 1:
        raise undecided(table, role, candidates)
    return candidates[0]


def split_column(table: Table, given: str | None, notes: Notes) -> int | None:
    """The column that says train, dev or test, if there is one."""
    if given is not None:
        return named_column(table, "split", given)
    for i, column in enumerate(table.columns):
        if column_key(column) in " ".join(ROLES["split"]).split():
            if any(cell.casefold() in SPLIT_NAMES for cell in table.sample[i]):
                return i
            notes.say(table.name, f"ignored column {quoted(column)}: not train, dev or test")
    return None
