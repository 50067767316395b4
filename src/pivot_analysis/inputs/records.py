"""JSON and JSON Lines, in the shapes that pandas, Hugging Face and hand-written scripts give."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.layout import (
    HEAD_ROWS,
    Batch,
    Table,
    cell_text,
    column_names,
    column_of,
    find_header,
)
from pivot_analysis.inputs.lines import raw_lines
from pivot_analysis.inputs.names import SPLIT_NAMES, column_key, known_columns
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import Source

#: Consecutive objects of a file, and their places in it.
Records = tuple[list[dict[str, Any]], Sequence[int]]
_DECODER = json.JSONDecoder(strict=False)


def open_json(source: Source, wanted: Sequence[str]) -> Table:
    """A table of objects, one a line or in one document. Its columns are the first ones' keys."""
    lines = [line.strip() for line in source.head_text.split("\n")[:50] if line.strip()]
    whole = sum(line[0] == "{" and line.rstrip(",")[-1] == "}" for line in lines)
    by_line = len(lines) > 1 and lines[0][0] != "[" and lines[0] != "{" and whole * 2 >= len(lines)
    read = partial(_line_records, source) if by_line else partial(_document, source, wanted)
    first = next((records for records, _ in read(Notes()) if records), [])
    keys = list(dict.fromkeys(key for each in first for key in flatten(each, source.name)))
    if not keys:
        raise InputError(
            f"{source.name}: holds no table. Write one object for each example, such as "
            '{"text": "...", "label": "..."}, on a line of its own or in a list.'
        )
    return Table(
        source.name,
        "JSON Lines" if by_line else "JSON",
        column_names(keys),
        partial(_scan, source.name, read, keys),
        not all(key.isdigit() for key in keys),
        "line" if by_line else "record",
        source.encoding,
    )


def _scan(
    name: str,
    read: Callable[[Notes], Iterator[Records]],
    keys: list[str],
    positions: Sequence[int],
    notes: Notes,
) -> Iterator[Batch]:
    for records, places in read(notes):
        flat = [flatten(record, name) for record in records]
        columns = [column_of([record.get(keys[i]) for record in flat]) for i in positions]
        yield columns, np.asarray(places, np.int64)


def flatten(record: dict[str, Any], name: str, prefix: str = "", depth: int = 1) -> dict[str, Any]:
    """A record whose nested keys have become `outer.inner`."""
    if depth > limits.MAX_NESTING:
        raise _too_deep(name)
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update(flatten(value, name, f"{prefix}{key}.", depth + 1))
        else:
            flat[prefix + key] = value
    return flat


def _too_deep(name: str) -> InputError:
    return InputError(
        f"{name}: JSON is nested more than {limits.MAX_NESTING} levels deep, which is the limit. "
        "Write one flat object for each example."
    )


def _line_records(source: Source, notes: Notes) -> Iterator[Records]:
    for lines, numbers in raw_lines(source, notes):
        records, places, broken = [], [], []
        for line, number in zip(lines.to_pylist(), numbers.tolist(), strict=True):
            try:
                value = _DECODER.decode(line.strip().removesuffix(","))
            except (ValueError, RecursionError):
                value = None
            if isinstance(value, dict):
                records.append(value)
                places.append(number)
            elif line.strip():
                broken.append(number)
        notes.count(source.name, "skipped {} without a valid JSON object", broken)
        yield records, places


def _document(source: Source, wanted: Sequence[str], notes: Notes) -> Iterator[Records]:
    texts: list[str] = []
    for text, _ in source.text_blocks(notes):
        texts.append(text)
        source.check_unpacked(sum(map(len, texts)), limits.MAX_DOCUMENT_BYTES)
    try:
        rows = _rows(_DECODER.decode("".join(texts)), wanted)
    except RecursionError:
        raise _too_deep(source.name) from None
    except ValueError as error:
        raise InputError(
            f"{source.name}: is not valid JSON ({error}). Remove comments and trailing commas, "
            "and check that the file is complete."
        ) from None
    yield [row if isinstance(row, dict) else {"1": row} for row in rows], range(1, len(rows) + 1)


def _rows(document: Any, wanted: Sequence[str]) -> list[Any]:
    """The list of rows inside a document."""
    if isinstance(document, list):
        if not document or not all(isinstance(row, list) for row in document):
            return document
        head = [list(map(cell_text, row)) for row in document[:HEAD_ROWS]]
        first, has_header = find_header(head, wanted)
        names = column_names(head[first] if has_header else [], max(map(len, document)))
        return [dict(zip(names, row, strict=False)) for row in document[first + has_header :]]
    if not isinstance(document, dict) or not document:
        return []
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _rows([document["columns"], *document["data"]], wanted)
    if all(key.lower() in SPLIT_NAMES for key in document):
        parts = ((key, row) for key, part in document.items() for row in _rows(part, wanted))
        return [{**row, "split": key} for key, row in parts if isinstance(row, dict)]
    lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if lists:
        return max(lists, key=len)
    by_column = not known_columns(wanted).isdisjoint(map(column_key, document))
    if all(isinstance(value, list) for value in document.values()):
        if not by_column:
            return [{"text": t, "label": key} for key, texts in document.items() for t in texts]
        rows = zip(*document.values(), strict=True)
        return [dict(zip(document, row, strict=True)) for row in rows]
    if all(isinstance(value, dict) for value in document.values()):
        if not by_column:
            return [{"id": key, **row} for key, row in document.items()]
        index = dict.fromkeys(key for column in document.values() for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in index]
    return [document]
