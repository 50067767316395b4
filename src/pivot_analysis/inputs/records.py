"""JSON and JSON Lines, in the shapes that pandas, Hugging Face and hand-written scripts give."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.layout import (
    BATCH_ROWS,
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
from pivot_analysis.messages import quoted

Record = dict[str, Any]
#: Consecutive objects of a file, and their places in it.
Records = tuple[list[Record], Sequence[int]]
_DECODER = json.JSONDecoder(strict=False)
_BEFORE_ITEM = re.compile(r"\s*[\[,]\s*(?=\{)")


def open_json(source: Source, wanted: Sequence[str], notes: Notes) -> Table:
    """A table of objects, one a line or in one document. Its columns are the first ones' keys."""
    lines = [line.strip() for line in source.head_text.split("\n")[:50] if line.strip()]
    whole = sum(line[0] == "{" and line.rstrip(",")[-1] == "}" for line in lines)
    by_line = len(lines) > 1 and lines[0][0] != "[" and lines[0] != "{" and whole * 2 >= len(lines)
    read: Callable[[Notes], Iterator[Records]]
    if by_line or re.match(r"\s*\[\s*\{", source.head_text):
        read = partial(_line_records if by_line else _listed_records, source)
    else:
        read = partial(_in_batches, _document_rows(source, wanted, notes))
    flatten = partial(_flatten, name=source.name, wanted=wanted)
    first = next((records for records, _ in read(Notes()) if records), [])
    keys = list(dict.fromkeys(key for record in first for key in flatten(record)))
    if not keys:
        raise InputError(
            f"{source.name}: holds no table. Write one object for each example, such as "
            '{"text": "...", "label": "..."}, on a line of its own or in a list.'
        )
    return Table(
        source.name,
        "JSON Lines" if by_line else "JSON",
        column_names(keys),
        partial(_scan, read, flatten, keys),
        not all(key.isdigit() for key in keys),
        "line" if by_line else "record",
        source.encoding,
    )


def _scan(
    read: Callable[[Notes], Iterator[Records]],
    flatten: Callable[[Record], Record],
    keys: list[str],
    positions: Sequence[int],
    notes: Notes,
) -> Iterator[Batch]:
    for records, places in read(notes):
        flat = list(map(flatten, records))
        columns = [column_of([record.get(keys[i]) for record in flat]) for i in positions]
        yield columns, np.asarray(places, np.int64)


def _flatten(
    record: dict[Any, Any], name: str, wanted: Sequence[str], prefix: str = "", depth: int = 1
) -> Record:
    """Nested keys become `outer.inner`, and a list that a wanted path leads into `outer.0`."""
    if depth > limits.MAX_NESTING:
        raise _too_deep(name)
    flat: Record = {}
    for key, value in record.items():
        path = f"{prefix}{key}"
        if isinstance(value, dict | list):
            items = value if isinstance(value, dict) else dict(enumerate(value))
            inner = _flatten(items, name, wanted, f"{path}.", depth + 1)
            if items is value or any(each.startswith(f"{path}.") for each in wanted):
                flat.update((k, v) for k, v in inner.items() if items is value or k in wanted)
                continue
        flat[path] = value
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


def _listed_records(source: Source, notes: Notes) -> Iterator[Records]:
    """Stream a document that is a list of objects."""
    text, done = "", 0
    for block, _ in source.text_blocks(notes):
        text, at, records = text + block.decode(), 0, []
        with suppress(ValueError, RecursionError):  # the block may end inside an object
            while before := _BEFORE_ITEM.match(text, at):
                record, at = _DECODER.raw_decode(text, before.end())
                records.append(record)
        yield records, range(done + 1, done + len(records) + 1)
        text, done = text[at:], done + len(records)
        if len(text) > limits.MAX_LINE_BYTES:
            break
    if text.strip() != "]":
        raise _invalid(f"{source.name}, record {done + 1}", f"at {quoted(text.strip())}")


def _document_rows(source: Source, wanted: Sequence[str], notes: Notes) -> list[Any]:
    """The rows of a document of any other shape, which is parsed whole."""
    texts = []
    for text, _ in source.text_blocks(notes):
        texts.append(text)
        source.check_unpacked(sum(map(len, texts)), limits.MAX_DOCUMENT_BYTES)
    try:
        return _rows(_DECODER.decode(b"".join(texts).decode()), wanted)
    except RecursionError:
        raise _too_deep(source.name) from None
    except (ValueError, TypeError) as error:
        raise _invalid(source.name, str(error)) from None


def _in_batches(rows: list[Any], notes: Notes) -> Iterator[Records]:
    for start in range(0, len(rows), BATCH_ROWS):
        part = [
            row if isinstance(row, dict) else {"1": row} for row in rows[start : start + BATCH_ROWS]
        ]
        yield part, range(start + 1, start + len(part) + 1)


def _invalid(place: str, detail: str) -> InputError:
    return InputError(
        f"{place}: is not valid JSON ({detail}). Remove comments and trailing commas, and check "
        "that the file is complete."
    )


def _rows(document: Any, wanted: Sequence[str]) -> list[Any]:
    """The rows of a list, of lists under a key, splits or classes, or of pandas' JSON."""
    import pandas as pd

    if isinstance(document, list) and document and all(isinstance(row, list) for row in document):
        head = [list(map(cell_text, row)) for row in document[:HEAD_ROWS]]
        first, has_header = find_header(head, wanted)
        names = column_names(head[first] if has_header else [], max(map(len, document)))
        return [dict(zip(names, row, strict=False)) for row in document[first + has_header :]]
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    if isinstance(document.get("columns"), list) and "data" in document:
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    lists = {
        k: v for k, v in document.items() if isinstance(v, list) and v and isinstance(v[0], dict)
    }
    if lists and all(key.lower() in SPLIT_NAMES for key in lists):
        return [{**row, "split": key} for key, rows in lists.items() for row in rows]
    if lists:
        return max(lists.values(), key=len)
    if not all(isinstance(value, list | dict) for value in document.values()):
        return [document]
    if known_columns(wanted).isdisjoint(map(column_key, document)):
        if all(isinstance(texts, list) for texts in document.values()):
            return [{"text": t, "label": key} for key, texts in document.items() for t in texts]
        return [{"id": key, **row} for key, row in document.items() if isinstance(row, dict)]
    return pd.DataFrame(document, dtype=object).to_dict("records")
