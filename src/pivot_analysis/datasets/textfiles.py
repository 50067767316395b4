"""Undoing the escapes, label tokens and class codes in the catalog's text files."""

import html
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs.lines import line_chunks

ENCODING = "utf-8"
"""Naming it makes the readers drop and count invalid bytes."""
_ESCAPE = r"&(?:[A-Za-z]+|#[0-9]+|#x[0-9A-Fa-f]+);"


def count_sentences(path: Path) -> int:
    return sum(len(non_blank(chunk)) for chunk in line_chunks(path, encoding=ENCODING))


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
    for lines in map(non_blank, line_chunks(path, encoding=ENCODING)):
        if pc.match_substring_regex(lines, _label_pattern(label)).false_count:
            return False
        found = found or len(lines) > 0
    return found


def strip_label(lines: pa.Array, label: str) -> pa.Array:
    return pc.replace_substring_regex(lines, _label_pattern(label), "", max_replacements=1)


def decode_labels(codes: Iterable[str], names: Mapping[Any, Any], origin: str) -> list[Any]:
    """Class names for a source's own codes. Sources disagree on the numbers."""
    known = {str(code): name for code, name in names.items()}
    try:
        return [known[code] for code in codes]
    except KeyError as error:
        raise InputError(f"{origin} has the label {error}, which is not in {names}.") from error
