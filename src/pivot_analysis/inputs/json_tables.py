"""JSON and JSON Lines, in the shapes that pandas, Hugging Face and hand-written scripts give."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.decode import text_blocks
from pivot_analysis.inputs.layout import (
    Batch,
    Table,
    cell_text,
    check_width,
    column_names,
    find_header,
    string_array,
)
from pivot_analysis.inputs.names import KNOWN_COLUMNS, SPLIT_NAMES, column_key
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import Source

Record = dict[str, str]
_DECODER = json.JSONDecoder(strict=False)


def is_json_lines(head: str) -> bool:
    """Whether most of the first lines are each a JSON object."""
    lines = [line.strip() for line in head.split("\n")[:50] if line.strip()]
    whole = sum(line[0] == "{" and line[-1] == "}" for line in lines)
    return len(lines) > 1 and lines[0] not in ("[", "{") and whole >= len(lines) / 2


def open_json_lines(source: Source) -> Table:
    """Stream one object a line. The columns are the keys met in the first block."""
    first = next((records for records, _ in _line_records(source, Notes()) if records), None)
    if first is None:
        raise InputError(f"{source.name}, line 1: is not a JSON object. Write one object a line.")
    keys = _keys(source.name, first)

    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        for records, places in _line_records(source, notes):
            yield _batch(records, places, [keys[i] for i in positions])

    return Table(source.name, column_names(keys, len(keys)), scan)


def open_json(source: Source, wanted: Sequence[str] = ()) -> Table:
    """Read one JSON document that holds a table."""
    reading, data = Notes(), bytearray()
    for block in text_blocks(source, reading, limits.MAX_DOCUMENT_BYTES):
        data += block.data
        if len(data) > limits.MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{source.name}: a JSON document may hold {limits.MAX_DOCUMENT_BYTES / 1e6:,.0f} "
                "MB. Save it as JSON Lines, which has no such limit."
            )
    try:
        document = _DECODER.decode(data.decode())
        rows = _rows(document, wanted)
    except RecursionError:
        raise _too_deep(source.name) from None
    except ValueError as error:
        place = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f"{source.name}{place}: is not valid JSON ({getattr(error, 'msg', error)}). Remove "
            "comments and trailing commas, and check that the file is complete."
        ) from None
    records = [_flatten(row if isinstance(row, dict) else {"1": row}, source.name) for row in rows]
    keys = _keys(source.name, records)
    if not keys:
        raise InputError(
            f"{source.name}: holds no table. Write a list of objects, one an example, such as "
            '[{"text": "...", "label": "..."}].'
        )

    def scan(positions: Sequence[int], notes: Notes) -> Iterator[Batch]:
        yield _batch(records, range(1, len(records) + 1), [keys[i] for i in positions])

    remarks = [message.removeprefix(f"{source.name}: ") for message in reading.messages()]
    has_header = not all(key.isdigit() for key in keys)
    return Table(source.name, column_names(keys, len(keys)), scan, has_header, "record", remarks)


def _line_records(source: Source, notes: Notes) -> Iterator[tuple[list[Record], list[int]]]:
    for block in text_blocks(source, notes):
        records, places, broken = [], [], []
        for number, line in enumerate(block.data.decode().split("\n"), block.first_line):
            if not line.strip():
                continue
            try:
                value = _DECODER.decode(line.strip().removesuffix(","))
            except RecursionError:
                raise _too_deep(f"{source.name}, line {number}") from None
            except ValueError:
                value = None
            if isinstance(value, dict):
                records.append(_flatten(value, f"{source.name}, line {number}"))
                places.append(number)
            else:
                broken.append(number)
        notes.count(source.name, "skipped {} without a valid JSON object", broken)
        yield records, places


def _rows(document: Any, wanted: Sequence[str]) -> list[Any]:
    """The list of rows inside a document."""
    if isinstance(document, list):
        if not document or not all(isinstance(row, list) for row in document):
            return document
        first, has_header = find_header([list(map(cell_text, r)) for r in document[:300]], wanted)
        header = list(map(cell_text, document[first])) if has_header else None
        names = column_names(header, max(map(len, document)))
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
    known = KNOWN_COLUMNS | {column_key(name) for name in wanted}
    by_column = any(column_key(key) in known for key in document)
    if all(isinstance(value, list) for value in document.values()):
        if not by_column:
            return [{"text": t, "label": key} for key, texts in document.items() for t in texts]
        if len({len(column) for column in document.values()}) > 1:
            raise ValueError("its columns differ in length")
        rows = zip(*document.values(), strict=True)
        return [dict(zip(document, row, strict=True)) for row in rows]
    if all(isinstance(value, dict) for value in document.values()):
        if not by_column:
            return [{"id": key, **row} for key, row in document.items()]
        index = dict.fromkeys(key for column in document.values() for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in index]
    return [document]


def _flatten(value: dict[str, Any], place: str, prefix: str = "", depth: int = 1) -> Record:
    """Nested keys become `outer.inner`."""
    record = {}
    for key, item in value.items():
        if isinstance(item, str):
            record[prefix + key] = item
            continue
        _check_depth(item, place, depth)
        if isinstance(item, dict):
            record.update(_flatten(item, place, f"{prefix}{key}.", depth + 1))
        else:
            record[prefix + key] = cell_text(item)
    return record


def _check_depth(value: Any, place: str, depth: int) -> None:
    if isinstance(value, list | dict):
        if depth >= limits.MAX_NESTING:
            raise _too_deep(place)
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, place, depth + 1)


def _too_deep(place: str) -> InputError:
    return InputError(
        f"{place}: JSON is nested more than {limits.MAX_NESTING} levels deep, which is the limit. "
        "Write one flat object for each example."
    )


def _keys(name: str, records: list[Record]) -> list[str]:
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_width(name, len(keys))
    return keys


def _batch(records: list[Record], places: Sequence[int], keys: list[str]) -> Batch:
    columns = [string_array([record.get(key, "") for record in records]) for key in keys]
    return Batch(columns, np.asarray(places, np.int64))
