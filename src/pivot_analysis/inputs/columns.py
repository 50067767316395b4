"""Which column holds what: as the user says, else by its name, else by its content."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.names import ROLES, SPLIT_NAMES, column_key, label_key, plain_name
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.messages import listing, quoted

#: In `sentiment.test.0.mit`, the number is the class of the sources.
CLASS_IN_NAME = re.compile(r"(?:test|dev|valid|reference)\.(\d)(?:\.|$)")
_LIKE_OUTPUT = re.compile("output|generat|predict|hypoth|rewrit|respons|complet|decod|answer")
_NOT_OUTPUT = re.compile("ref|gold|expected|prompt|instruct|^system$")
_PAIR_ROLES = ("source", "target", "source_class", "id")
_LONGEST_NAME = 10  # words

Roles = dict[str, int | None]


def named_column(
    table: Table, role: str, given: str | None = None, taken: Collection[int | None] = ()
) -> int | None:
    """The column that the user gave for `role`, or else one with a usual name, if any."""
    if given is not None:
        return given_column(table, role, str(given))
    keys = [column_key(column) for column in table.columns]
    for tier in ROLES[role]:
        found = [i for i, key in enumerate(keys) if key in tier.split() and i not in taken]
        if found:
            return only(table, role, found[:1] if role == "id" else found)
    return None


def has_column(table: Table, name: str) -> bool:
    """Whether a column has this name."""
    return column_key(name) in map(column_key, table.columns)


def given_column(table: Table, role: str, name: str) -> int:
    """The column with this name, in any case, or with this number, counting from 1."""
    found = [i for i, column in enumerate(table.columns) if column_key(column) == column_key(name)]
    found = [i for i in found if table.columns[i] == name] or found
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return int(name) - 1
    problem = f"has {len(found)} columns" if found else "has no column"
    flag = "--class-columns" if role == "class" else f"--{role.replace('_', '-')}-column"
    raise InputError(
        f"{table.name}: {problem} named {quoted(name)}. Set {flag} to one of "
        f"{listing(table.columns)}, or to a column's number."
    )


def only(table: Table, role: str, candidates: Sequence[int]) -> int:
    """The one candidate for a role. No column, or more than one, is an error."""
    if len(candidates) == 1:
        return candidates[0]
    names = listing([table.columns[i] for i in candidates] or table.columns)
    problem = f"the {role} could be in any of" if candidates else f"found no {role} column among"
    flag = f"--{role.replace('_', '-')}-column"
    other = ", or give --class-columns if each is a class" * (role == "text" and bool(candidates))
    raise InputError(f"{table.name}: {problem} {names}. Name it with {flag}{other}.")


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
    wordy = [cell for cell in cells if " " in cell or not cell.isascii()]
    lettered = sum(any(map(str.isalpha, cell)) for cell in wordy)
    return lettered > len(cells) / 2 and not holds_labels(cells)


def text_and_label(table: Table, options: CorpusOptions) -> tuple[dict[str, int], str]:
    """The positions of the `text` and the `label`, and how the label's column was found."""
    if len(table.columns) == 1:
        raise InputError(
            f"{table.name}: has only one column, so the text or the label is missing. Give a "
            "table with both (see --text-column and --label-column), or one file per class."
        )
    label = named_column(table, "label", options.label_column) if options.column("label") else None
    text = named_column(table, "text", options.text_column, [label])
    if label is None:
        label = named_column(table, "label", taken=[text])
    if text is not None and label is not None:
        if text == label:
            raise InputError(f"{table.name}: --text-column and --label-column name one column.")
        return {"text": text, "label": label}, "classes from a column"
    cells = table.sample
    taken = {text, label, named_column(table, "id"), split_column(table, None)}
    taken |= {given_column(table, "document", name) for name in options.columns("document")}
    free = [i for i in range(len(cells)) if i not in taken and cells[i]]
    if text is None:
        prose = [i for i in free if holds_prose(cells[i])]
        text = only(table, "text", prose or [i for i in free if not holds_labels(cells[i])])
    if label is None:
        found = [i for i in free if i != text and holds_labels(cells[i])]
        found = found or [i for i in free if holds_fractions(cells[i])]
        label = only(table, "label", [i for i in found if len(set(cells[i])) > 1] or found)
    table.notes.say(
        table.name,
        f"took column {quoted(table.columns[text])} as the text and "
        f"{quoted(table.columns[label])} as the label; --text-column and --label-column choose",
    )
    return {"text": text, "label": label}, "classes from a column, guessed by its content"


def split_column(table: Table, given: str | None) -> int | None:
    """The column that says train, dev or test, if there is one."""
    if given is not None:
        return named_column(table, "split", given)
    for i, column in enumerate(table.columns):
        if column_key(column) in " ".join(ROLES["split"]).split():
            if any(cell.casefold() in SPLIT_NAMES for cell in table.sample[i]):
                return i
            table.notes.say(table.name, f"ignored column {quoted(column)}: not train, dev or test")
    return None


def pair_roles(table: Table, needed: str, options: PairOptions, classes: Collection[str]) -> Roles:
    """The columns of a table of `source`s or `output`s. Another file may have a stated one."""
    if not table.has_header:
        return by_position(table, needed, options)
    roles: Roles = {}
    wanted = dict.fromkeys([*_PAIR_ROLES, needed])
    for role in sorted(wanted, key=lambda role: not options.column(role)):
        name = options.column(role)
        if needed == "source" and name and not has_column(table, name):
            name = None
        is_here = not name or name.isdecimal() or has_column(table, name) or role in ("id", needed)
        roles[role] = named_column(table, role, name, roles.values()) if is_here else None
    target = None if options.target_column else roles["target"]
    if target is not None and are_texts(table.sample[target], classes):
        roles["target"] = None  # a reference, or else the output
    free = {column_key(c): i for i, c in enumerate(table.columns) if i not in roles.values()}
    spare = free.get("target", free.get("tgt"))
    if needed == "source" and roles["source"] is None:  # as in a corpus, a text with its label
        for role, name in (("source", "text"), ("source_class", "label")):
            if roles[role] is None:
                roles[role] = named_column(table, name, taken=[*roles.values(), spare])
    found = spare if needed == "output" and roles[needed] is None else roles[needed]
    column = only(table, needed, [] if found is None else [found])
    if needed == "output":
        named = (free[key] for key in " ".join(ROLES["system"]).split() if key in free)
        roles["system"] = next((i for i in named if _are_names(table.sample[i])), None)
        rivals = [] if options.output_column else _rivals(table, column, free, column == spare)
        roles["output"] = only(table, "output", [column, *rivals])
    return roles


def _rivals(table: Table, column: int, free: dict[str, int], any_name: bool) -> list[int]:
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


def are_texts(cells: list[str], classes: Collection[str]) -> bool:
    """Whether a column named `target` holds texts and not classes."""
    keys = {label_key(name) for name in classes}
    strangers = Counter(cell for cell in cells if label_key(cell) not in keys)
    # Chinese and Japanese sentences have no spaces, but unlike class names they seldom repeat.
    wordy = (n for cell, n in strangers.items() if " " in cell or (not cell.isascii() and n == 1))
    return sum(wordy) > len(cells) / 2 and not holds_labels(cells)


def by_position(table: Table, needed: str, options: PairOptions) -> Roles:
    """Without a header: the stated numbers, or else the source and then the `needed` text."""
    cells = table.sample
    if len(cells) == 1:
        return {needed: 0}
    given = {role: options.column(role) for role in (*_PAIR_ROLES, needed)}
    roles = {r: named_column(table, r, name) for r, name in given.items() if str(name).isdecimal()}
    free = [i for i in range(len(cells)) if i not in roles.values() and cells[i]]
    in_name = CLASS_IN_NAME.search(plain_name(table.name))
    last = cells[free[-1]] if free else []
    if in_name and in_name[1] in last and all(map(str.isdecimal, last)):
        roles.setdefault("source_class", free.pop())  # as Li et al. repeat it
    texts = [i for i in free if holds_texts(cells[i])]
    if needed in roles:
        return {"source": next((i for i in texts if i < (roles[needed] or 0)), None), **roles}
    if needed == "source" and texts[:1] == [0]:
        return {"source": 0, **roles}
    if needed == "source" or texts != free or len(texts) != 2 - ("source" in roles):
        raise InputError(
            f"{table.name}: has {len(cells)} columns, between tabs or commas, and no header that "
            f"says what they hold. Give their numbers with --{needed}-column and, where they are "
            "there, --source-column, --target-column and --id-column."
        )
    return {"source": texts[0], needed: texts[-1], **roles}


def holds_texts(cells: list[str]) -> bool:
    """Whether a column holds neither numbers nor labels of one word."""
    has_letters = sum(any(map(str.isalpha, cell)) for cell in cells) > len(cells) / 2
    return has_letters and not (holds_labels(cells) and all(" " not in cell for cell in cells))
