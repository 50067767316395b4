"""Streaming the registry's text files, and undoing what their makers did to the text."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

BLOCK_BYTES = 4 << 20
_ESCAPE = r"&(?:[A-Za-z]+|#[0-9]+|#x[0-9A-Fa-f]+);"


def stream_lines(path: Path, dropped: Counter[str]) -> Iterator[pa.Array]:
    """Every line, trimmed, in chunks. Bytes that are not UTF-8 are dropped and counted."""
    with path.open("rb") as file:
        if file.read(3) != b"\xef\xbb\xbf":
            file.seek(0)
        while block := file.read(BLOCK_BYTES) + file.readline():
            text = block.decode(errors="ignore").encode()
            dropped["undecodable_bytes"] += len(block) - len(text)
            whole = pa.array([text.removesuffix(b"\n")], pa.binary()).view(pa.string())
            yield pc.utf8_trim_whitespace(pc.split_pattern(whole, "\n").flatten())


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
