"""Labelled examples as one stream, whatever files they come from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.columns import named_column, split_column, text_and_label
from pivot_analysis.inputs.decode import head_text
from pivot_analysis.inputs.folders import DataFile, describe_files, folder_files
from pivot_analysis.inputs.layout import Table
from pivot_analysis.inputs.lines import is_filled, numbered_lines, read_lines
from pivot_analysis.inputs.names import SPLIT_NAMES, SPLITS
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.source import Source
from pivot_analysis.inputs.table import is_fasttext, open_table, repeats_header
from pivot_analysis.inputs.typed_tables import table_in_memory
from pivot_analysis.messages import quoted

#: Labels that stand for a gap. `none` is not among them: it is a common class.
GAPS = ("", "nan", "null", "n/a", "#n/a", "<na>", "na")
UNASSIGNED = -1


@dataclass(frozen=True)
class Rows:
    """Consecutive examples of one file. Row `i` has the label `labels[codes[i]]`."""

    file: str
    unit: str
    places: np.ndarray
    texts: pa.Array
    labels: list[str]
    codes: np.ndarray
    splits: np.ndarray
    ids: pa.Array | None = None

    def keep(self, mask: np.ndarray) -> Rows:
        """The rows where `mask` is true."""
        if mask.all():
            return self
        return replace(
            self,
            places=self.places[mask],
            texts=self.texts.filter(mask),
            codes=self.codes[mask],
            splits=self.splits[mask],
            ids=None if self.ids is None else self.ids.filter(mask),
        )


Stream = Callable[[Notes], Iterator[Rows]]


def open_examples(data: Any, options: CorpusOptions, notes: Notes) -> tuple[str, list[Stream]]:
    """A name for `data` and its files' streams, each of which can be run again.

    `data` is a file, a folder, a list of files, a DataFrame or a mapping of columns.
    """
    if hasattr(data, "columns") or hasattr(data, "keys"):
        return "data", [_table_stream(table_in_memory(data, "data"), options, notes)]
    paths = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not paths:
        raise InputError("No data was given.")
    name = ", ".join(os.fsencode(path).decode("utf-8", "replace") for path in paths)
    if len(paths) > 1:
        files = describe_files([Path(path) for path in paths])
    elif name != "-" and os.path.isdir(paths[0]):  # noqa: PTH112 (false for an impossible name)
        files = folder_files(Path(paths[0]), notes)
    else:
        table = _open(Source(paths[0], options.encoding), options)
        return table.name, [_table_stream(table, options, notes)]
    if {file.label for file in files} in ({"text", "labels"}, {"text", "label"}):
        return name, _aligned_streams(files, options)
    return name, [_file_stream(file, options, notes) for file in files]


def _open(source: Source, options: CorpusOptions) -> Table:
    return open_table(source, sheet=options.sheet, wanted=options.wanted)


def _split_code(split: str | None) -> int:
    return UNASSIGNED if split is None else SPLITS.index(split)


def _file_stream(file: DataFile, options: CorpusOptions, notes: Notes) -> Stream:
    source = Source(file.path, options.encoding)
    if file.is_table or file.label is None or is_fasttext(head_text(source)):
        return _table_stream(_open(source, options), options, notes, file)
    return _class_stream(source, file.label, file.split)


def _class_stream(source: Source, label: str, split: str | None) -> Stream:
    """A file of one class, one example a line."""

    def stream(notes: Notes) -> Iterator[Rows]:
        empty = True
        for lines, numbers in numbered_lines(source, notes):
            empty = False
            codes, splits = np.zeros(len(lines), np.int8), np.empty(len(lines), np.int8)
            splits.fill(_split_code(split))
            yield Rows(source.name, "line", numbers, lines, [label], codes, splits)
        if empty:
            raise InputError(f"{source.name}: is empty. Fill it, or take it out of the folder.")

    return stream


def _aligned_streams(files: Sequence[DataFile], options: CorpusOptions) -> list[Stream]:
    """Pairs such as train.text and train.labels, which match line by line."""
    streams = []
    for file in (file for file in files if file.label == "text"):
        partners = [f for f in files if f.split == file.split and f.label != "text"]
        if len(partners) != 1:
            raise InputError(f"{file.path}: needs exactly one file of labels beside it.")
        texts, labels = (read_lines(f.path, encoding=options.encoding) for f in (file, *partners))
        if len(texts) != len(labels):
            raise InputError(
                f"{file.path} has {len(texts):,} lines and {partners[0].path} has "
                f"{len(labels):,}. Give each text one label."
            )
        table = table_in_memory({"text": texts, "label": labels}, str(file.path))
        streams.append(_table_stream(table, CorpusOptions(), Notes(), file))
    return streams


def _table_stream(
    table: Table, options: CorpusOptions, notes: Notes, file: DataFile | None = None
) -> Stream:
    """A table. Its file's name gives the split, and the class if no column does."""
    by_name = file.label if file and not options.label_column else None
    text = named_column(table, "text", options.text_column) if by_name else None
    if by_name and len(table.columns) == 1:
        text = 0
    if text is None or named_column(table, "label", taken=[text]) is not None:
        text, label = text_and_label(table, options.text_column, options.label_column, notes)
        roles = {"text": text, "label": label}
    else:
        roles = {"text": text}
    split = split_column(table, options.split_column, notes)
    if split is not None and split not in roles.values():
        roles["split"] = split
    if (key := named_column(table, "id", options.id_column, roles.values())) is not None:
        roles["id"] = key
    positions = list(roles.values())

    def stream(notes: Notes) -> Iterator[Rows]:
        for batch in table.batches(positions, notes):
            trimmed = [pc.utf8_trim_whitespace(column) for column in batch.columns]
            cells, size = dict(zip(roles, trimmed, strict=True)), len(batch.places)
            labels, codes = [by_name or ""], np.zeros(size, np.int32)
            if "label" in cells:
                labels, codes = _distinct(cells["label"])
            splits = np.full(size, _split_code(file.split if file else None), np.int8)
            rows = Rows(
                table.name, table.unit, batch.places, cells["text"], labels, codes, splits,
                cells.get("id"),
            )  # fmt: skip
            usable = _usable(rows, repeats_header(table, positions, trimmed), notes)
            rows = rows.keep(usable)
            if "split" in cells:
                rows = replace(rows, splits=_splits_of(cells["split"].filter(usable), rows))
            yield rows

    return stream


def _distinct(column: pa.Array) -> tuple[list[str], np.ndarray]:
    encoded = column.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def _usable(rows: Rows, repeats: np.ndarray, notes: Notes) -> np.ndarray:
    """Which rows have a text and a label. Blank rows go unremarked; other gaps are counted."""
    has_text = is_filled(rows.texts)
    has_label = np.array([label.casefold() not in GAPS for label in rows.labels])[rows.codes]
    for reason, mask in (
        ("repeating the header", repeats),
        ("without text", ~has_text & has_label),
        ("without a label", has_text & ~has_label),
    ):
        notes.count(rows.file, f"skipped {{}} {reason}", rows.places[mask], unit=rows.unit)
    return has_text & has_label & ~repeats


def _splits_of(column: pa.Array, rows: Rows) -> np.ndarray:
    names, codes = _distinct(column)
    for code, name in enumerate(names):
        if name.casefold() not in SPLIT_NAMES:
            raise InputError(
                f"{rows.file}, {rows.unit} {rows.places[np.argmax(codes == code)]}: the split is "
                f"{quoted(name)}. Write train, dev or test, or rename the column to have the "
                "data split for you."
            )
    return np.array([_split_code(SPLIT_NAMES[name.casefold()]) for name in names], np.int8)[codes]
