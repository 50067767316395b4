"""Labelled examples as one stream, whatever files they come from."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import named_column, split_column, text_and_label
from pivot_analysis.inputs.folders import DataFile, describe_files, folder_files
from pivot_analysis.inputs.layout import Table, is_filled, trimmed
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.names import NO_LABEL, SPLIT_NAMES, TABLE_SUFFIXES, label_key, printable
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.inputs.source import Source
from pivot_analysis.inputs.table import open_table, plain_lines
from pivot_analysis.inputs.typed_tables import is_in_memory, table_in_memory
from pivot_analysis.messages import quoted


@dataclass(frozen=True)
class Rows:
    """Consecutive examples of one file. Row `i` has the label `labels[codes[i]]`.

    `splits` holds 0, 1 or 2 for train, dev or test, and `extra` the file's other columns.
    """

    file: str
    unit: str
    places: np.ndarray
    texts: pa.Array
    labels: list[str]
    codes: np.ndarray
    splits: np.ndarray
    ids: pa.Array | None = None
    extra: pa.Table | None = None


@dataclass(frozen=True)
class LabelledTable:
    """A table of examples, and the position of its `text`, `label`, `split` and `id` columns.

    `label` and `split` hold for every row where there is no such column.
    """

    table: Table
    roles: dict[str, int]
    label: str = ""
    split: int = 0
    classes_from: str = "classes from a column"

    @property
    def other_columns(self) -> dict[str, int]:
        """The position of each column that has no role."""
        return {
            name: i for i, name in enumerate(self.table.columns) if i not in self.roles.values()
        }

    def reading(self, rows: int) -> Reading:
        """The record of having used `rows` of these examples."""
        return self.table.reading(self.roles, rows, self.classes_from)

    def rows(
        self, chosen: Sequence[str], notes: Notes, extra: Sequence[str] = ()
    ) -> Iterator[Rows]:
        """The rows that have a text and a label, which is among `chosen` if any are."""
        table, keys = self.table, {label_key(name) for name in chosen}
        others = {name: i for name, i in self.other_columns.items() if name in extra}
        for columns, places in table.batches([*self.roles.values(), *others.values()], notes):
            cells = dict(zip(self.roles, map(trimmed, columns), strict=False))
            labels, codes = [self.label], np.zeros(len(places), np.int32)
            if "label" in cells:
                labels, codes = _distinct(cells["label"])
            has_text = is_filled(cells["text"])
            has_label = np.array([each.casefold() not in NO_LABEL for each in labels])[codes]
            wanted = np.array([not keys or label_key(each) in keys for each in labels])[codes]
            for message, mask in (
                ("skipped {} without text", ~has_text & has_label & ("label" in cells)),
                ("skipped {} without a label", has_text & ~has_label),
                ("left out {} of other classes", has_text & has_label & ~wanted),
            ):
                notes.count(table.name, message, places[mask], table.unit)
            kept = has_text & has_label & wanted
            if not kept.any():
                continue
            if not kept.all():
                cells = {role: column.filter(kept) for role, column in cells.items()}
            places, splits = places[kept], np.full(kept.sum(), self.split, np.int8)
            if "split" in cells:
                splits = self._splits(cells["split"], places)
            own = dict(zip(others, columns[len(self.roles) :], strict=True))
            filled = {name: own.get(name, pa.nulls(len(kept), pa.string())) for name in extra}
            yield Rows(
                file=table.name,
                unit=table.unit,
                places=places,
                texts=cells["text"],
                labels=labels,
                codes=codes[kept],
                splits=splits,
                ids=cells.get("id"),
                extra=pa.table(filled).filter(kept) if extra else None,
            )

    def _splits(self, column: pa.Array, places: np.ndarray) -> np.ndarray:
        names, codes = _distinct(column)
        splits = np.array([SPLIT_NAMES.get(name.casefold(), -1) for name in names], np.int8)[codes]
        if splits[row := splits.argmin()] < 0:
            raise InputError(
                f"{self.table.name}, {self.table.unit} {places[row]}: the split is "
                f"{quoted(names[codes[row]])}. Write train, dev or test, or rename the column to "
                "have the data split for you."
            )
        return splits


def _distinct(column: pa.Array) -> tuple[list[str], np.ndarray]:
    encoded = column.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def open_examples(
    data: Any, options: CorpusOptions, notes: Notes
) -> tuple[str, list[LabelledTable]]:
    """A name for `data`, and its tables.

    `data` is a file, a folder, a list of files, a DataFrame or a mapping of columns.
    """
    if is_in_memory(data):
        return "data", [_with_roles(table_in_memory(data, "data"), options, notes)]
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
        return table.name, [_with_roles(table, options, notes)]
    if {file.label for file in files} in ({"text", "labels"}, {"text", "label"}):
        texts = (file for file in files if file.label == "text")
        return name, [_with_label_file(file, files, options, notes) for file in texts]
    return name, [_open_file(file, options, notes) for file in files]


def _open_file(file: DataFile, options: CorpusOptions, notes: Notes) -> LabelledTable:
    """One of several files. Its name gives the split, and the class if no column does."""
    source = Source(file.path, options.encoding)
    if file.label and source.suffix not in TABLE_SUFFIXES and "__label__" not in source.head_text:
        if not source.head_text.strip():
            raise InputError(f"{source.name}: is empty. Fill it, or take it out of the folder.")
        table = plain_lines(source)
    else:
        table = open_table(source, notes, options.sheet, options.wanted)
    label = None if options.label_column and table.format != "lines" else file.label
    return replace(_with_roles(table, options, notes, label), split=file.split or 0)


def _with_roles(
    table: Table, options: CorpusOptions, notes: Notes, label: str | None = None
) -> LabelledTable:
    """Find the table's columns. Its rows are of the class `label` if no column says otherwise."""
    by_name = f"class {quoted(label)} from the file's name"
    if label and len(table.columns) == 1:
        return LabelledTable(table, {"text": 0}, label, classes_from=by_name)
    text = named_column(table, "text", options.text_column) if label else None
    if text is not None and named_column(table, "label", taken=[text]) is None:
        roles, origin = {"text": text}, by_name
    else:
        roles, origin = text_and_label(table, options.text_column, options.label_column, notes)
    split = split_column(table, options.split_column, notes)
    if split is not None and split not in roles.values():
        roles["split"] = split
    if (key := named_column(table, "id", options.id_column, roles.values())) is not None:
        roles["id"] = key
    return LabelledTable(table, roles, label or "", classes_from=origin)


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
