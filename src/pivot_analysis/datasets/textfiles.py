"""Streaming the registry's text files, and undoing what their makers did to the text."""

from __future__ import annotations

import csv
import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.lines import line_chunks
from pivot_analysis.inputs.notes import Notes

_ESCAPE = r"&(?:[A-Za-z]+|#[0-9]+|#x[0-9A-Fa-f]+);"


class _ByteCount(Notes):
    """Notes that keep only the number of bytes that were dropped."""

    def __init__(self, dropped: Counter[str]) -> None:
        super().__init__()
        self._dropped = dropped

    def count(self, *where: Any, **what: Any) -> None:
        self._dropped["undecodable_bytes"] += what.get("amount") or 0  # NUL bytes too


def stream_lines(path: Path, dropped: Counter[str]) -> Iterator[pa.Array]:
    """Every line, trimmed, in chunks. Bytes that are not UTF-8 are dropped and counted."""
    return line_chunks(path, encoding="utf-8", keep_blank=True, notes=_ByteCount(dropped))


def read_lines(path: Path, dropped: Counter[str]) -> list[str]:
    return [line for chunk in stream_lines(path, dropped) for line in chunk.to_pylist()]


def count_sentences(path: Path) -> int:
    return sum(len(non_blank(chunk)) for chunk in stream_lines(path, Counter()))


def non_blank(lines: pa.Array) -> pa.Array:
    return lines.filter(pc.not_equal(lines, ""))


def unescape(text: str) -> str:
    """Undo Moses and HTML escapes, once. Without its semicolon, `&not` stays as written."""
    return re.sub(_ESCAPE, lambda match: html.unescape(match[0]), text)


def unescape_all(lines: pa.Array) -> pa.Array:
    escaped = pc.match_substring_regex(lines, _ESCAPE)
    plain = pa.array([unescape(line) for line in lines.filter(escaped).to_pylist()], lines.type)
    return pc.replace_with_mask(lines, escaped, plain)


def _label_pattern(label: str) -> str:
    return rf"^{re.escape(label)}(?:\s+|$)"


def carries_label(path: Path, label: str) -> bool:
    """Whether every sentence of the file begins with the word `label`."""
    found = False
    for lines in map(non_blank, stream_lines(path, Counter())):
        if pc.match_substring_regex(lines, _label_pattern(label)).false_count:
            return False
        found = found or len(lines) > 0
    return found


def strip_label(lines: pa.Array, label: str) -> pa.Array:
    return pc.replace_substring_regex(lines, _label_pattern(label), "", max_replacements=1)


def read_rows(path: Path, tabs: bool = False) -> list[dict[str, str]]:
    """A table with a header. In one split by tabs, a double quote is part of the text."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        if tabs:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        return list(csv.DictReader(file))


def decode_labels(codes: Iterable[str], names: Mapping[Any, Any], origin: str) -> list[Any]:
    """Class names for a source's own codes. Sources disagree on the numbers."""
    known = {str(code): name for code, name in names.items()}
    try:
        return [known[code] for code in codes]
    except KeyError as error:
        raise InputError(f"{origin} has the label {error}, which is not in {names}.") from error
