"""Where the text, the class and the split of each example are, in any layout of a corpus."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import (
    has_column,
    holds_fractions,
    holds_labels,
    named_column,
    split_column,
    text_and_label,
)
from pivot_analysis.inputs.folders import DataFile, describe_files, folder_files
from pivot_analysis.inputs.labelled import LabelledTable
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.names import TABLE_SUFFIXES, printable
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.source import Source
from pivot_analysis.inputs.table import most_lines_match, open_table, plain_lines
from pivot_analysis.inputs.typed_tables import is_in_memory, table_in_memory
from pivot_analysis.messages import listing, quoted

MAX_RATINGS = 10  # half stars, up to five
_SHARD = re.compile(r"(part|shard|chunk|fold|batch)[-_.]?\d+|.*\d-of-\d+", re.IGNORECASE)


def open_examples(
    data: Any, options: CorpusOptions, notes: Notes
) -> tuple[str, list[LabelledTable]]:
    """A name for `data`, and its tables.

    `data` is a file, a folder, a list of files, a DataFrame or a mapping of columns.
    """
    if is_in_memory(data):
        return "data", _with_roles(table_in_memory(data, "data"), options, notes)
    paths = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not paths:
        raise InputError("No data was given.")
    name = printable(", ".join(os.fspath(path) for path in paths))
    if len(paths) > 1:
        files = describe_files([Path(path) for path in paths])
    elif name != "-" and os.path.isdir(paths[0]):  # noqa: PTH112 (false for an impossible name)
        files = folder_files(Path(paths[0]), notes)
    else:
        table = open_table(Source(paths[0], options.encoding), notes, options.sheet, options.wanted)
        return table.name, _with_roles(table, options, notes)
    if {file.label for file in files} in ({"text", "labels"}, {"text", "label"}):
        texts = (file for file in files if file.label == "text")
        return name, [_with_label_file(file, files, options, notes) for file in texts]
    tables: list[LabelledTable] = []
    for file in files:
        table = _open_file(file, options, notes)
        if file.split and tables and _lacks_labels(table, tables[0]):
            notes.say(table.name, "has no labels, so it is left out")
            continue
        found = _with_roles(table, options, notes, file.label)
        if found[0].classes_from.endswith("name") and not options.classes:
            _check_name_is_class(file, found[0], files)
        tables += [replace(each, split=file.split or 0) for each in found]
    return name, tables


def _open_file(file: DataFile, options: CorpusOptions, notes: Notes) -> Table:
    """One of several files: a table, lines of one class, or a folder of documents."""
    if file.documents:
        sources = (Source(path, options.encoding) for path in file.documents)
        texts = [b"".join(data for data, _ in each.text_blocks(notes)).decode() for each in sources]
        columns = {"text": texts, "id": [path.name for path in file.documents]}
        table = table_in_memory(columns, printable(str(file.path)))
        return replace(table, format="one document a file")
    source = Source(file.path, options.encoding)
    if not file.label or source.suffix in TABLE_SUFFIXES or most_lines_match(source, "__label__"):
        return open_table(source, notes, options.sheet, options.wanted)
    if not source.head_text.strip():
        raise InputError(f"{source.name}: is empty. Fill it, or take it out of the folder.")
    if not most_lines_match(source, r"\S *\t\s*\S"):
        return plain_lines(source)
    if not options.wanted:
        raise InputError(
            f"{source.name}: its lines hold several fields between tabs. Give the number of the "
            "text's with --text-column, and of the label's, if there is one, with --label-column."
        )
    return open_table(source, notes, options.sheet, options.wanted)


def _lacks_labels(table: Table, train: LabelledTable) -> bool:
    """Whether a held-out table has the columns of the training table, but for its labels."""
    if "label" not in train.roles or len(table.columns) >= len(train.table.columns):
        return False
    label = train.table.columns[train.roles["label"]]
    if not table.has_header:
        return len(table.columns) == 1
    return not has_column(table, label) and named_column(table, "label") is None


def _check_name_is_class(file: DataFile, found: LabelledTable, files: Sequence[DataFile]) -> None:
    """Refuse to take a file's name for its class where there is a sign that it is none."""
    table, in_splits = found.table, {each.label for each in files if each.split is not None}
    columns = [
        name
        for name, i in found.other_columns.items()
        if holds_labels(table.sample[i]) and len(set(table.sample[i])) > 1
    ]
    if columns:
        doubt = f"the labels could be in the column {listing(columns)}"
    elif (in_splits and file.label not in in_splits) or _SHARD.fullmatch(found.label):
        doubt = "the files seem to be named after splits or parts of the data"
    else:
        return
    raise InputError(
        f"{table.name}: its name would give the class {quoted(found.label)}, but {doubt}. Give "
        "tables and their --label-column, or confirm that the names are classes with --classes."
    )


def _with_roles(
    table: Table, options: CorpusOptions, notes: Notes, label: str | None = None
) -> list[LabelledTable]:
    """Find the table's columns. Its rows are of the class `label` if no column says otherwise."""
    by_name = f"class {quoted(label)} from the name"
    if label and table.format == "lines":
        return [LabelledTable(table, {"text": 0}, label, classes_from=by_name)]
    text = None
    if label and not options.label_column:
        text = 0 if len(table.columns) == 1 else named_column(table, "text", options.text_column)
    if options.class_columns:
        found = [_class_column(table, name) for name in options.class_columns]
    elif label and text is not None and named_column(table, "label", taken=[text]) is None:
        found = [LabelledTable(table, {"text": text}, label, classes_from=by_name)]
    else:
        roles, origin = text_and_label(table, options.text_column, options.label_column, notes)
        if not options.classes:
            _check_whole_labels(table, roles["label"], notes)
        found = [LabelledTable(table, roles, classes_from=origin)]
    taken = [i for each in found for i in each.roles.values()]
    split = split_column(table, options.split_column, notes)
    key = named_column(table, "id", options.id_column, taken)
    optional = {"split": split, "id": key}
    more = {role: i for role, i in optional.items() if i is not None and i not in taken}
    return [replace(each, roles=each.roles | more) for each in found]


def _class_column(table: Table, name: str) -> LabelledTable:
    column = named_column(table, "class", name) or 0
    label = table.columns[column]
    if not any(character.isalpha() for cell in table.sample[column] for character in cell):
        raise InputError(
            f"{table.name}: the column {quoted(label)} holds no texts, as each of --class-columns "
            "must. If it marks the rows of a class, name it with --label-column."
        )
    origin = f"class {quoted(label)} from --class-columns"
    return LabelledTable(table, {"text": column}, label, classes_from=origin)


def _check_whole_labels(table: Table, column: int, notes: Notes) -> None:
    if holds_fractions(cells := table.sample[column]):
        problem = f"the labels in {quoted(table.columns[column])} are fractions"
        if len(set(cells)) > MAX_RATINGS:
            raise InputError(
                f"{table.name}: {problem}, not classes. Apply a threshold to them, and name the "
                "new column with --label-column."
            )
        notes.say(table.name, f"{problem}; each value is a class, unless you apply a threshold")


def _with_label_file(
    file: DataFile, files: Sequence[DataFile], options: CorpusOptions, notes: Notes
) -> LabelledTable:
    """A file such as train.text, which matches train.labels line by line."""
    partners = [each.path for each in files if each.split == file.split and each.label != "text"]
    if len(partners) != 1:
        raise InputError(f"{file.path}: needs exactly one file of labels beside it.")
    source = Source(file.path, options.encoding)
    texts = read_lines(source, notes=notes)
    labels = read_lines(partners[0], encoding=options.encoding, notes=notes)
    if len(texts) != len(labels):
        raise InputError(
            f"{file.path} has {len(texts):,} lines and {partners[0]} has {len(labels):,}. Give "
            "each text one label."
        )
    table = table_in_memory({"text": texts, "label": labels}, source.name)
    table = replace(table, format="lines", encoding=source.encoding)
    origin = f"classes from {printable(partners[0].name)}"
    return LabelledTable(table, {"text": 0, "label": 1}, "", file.split or 0, origin)
