"""Text files with one example a line, streamed as Arrow strings."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.inputs.decode import as_arrow, text_blocks
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import PathLike, Source, as_source


def line_chunks(
    path: PathLike | Source,
    *,
    encoding: str | None = None,
    keep_blank: bool = False,
    notes: Notes | None = None,
) -> Iterator[pa.Array]:
    """A file's lines without outer white space, a few megabytes at a time.

    Lines that are not UTF-8 are read as Windows-1252. With `encoding="utf-8"` their bad bytes are
    dropped instead. Either way `notes` learns how many and where.
    """
    for lines, _ in numbered_lines(as_source(path, encoding), notes or Notes(), keep_blank):
        yield lines


def numbered_lines(
    source: Source, notes: Notes, keep_blank: bool = False
) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Chunks of lines with their line numbers, which count from 1."""
    for block in text_blocks(source, notes):
        lines = pc.utf8_trim_whitespace(as_arrow(block.data, np.append(0, block.ends + 1)))
        numbers = np.arange(len(lines)) + block.first_line
        if not keep_blank and not (filled := is_filled(lines)).all():
            lines, numbers = lines.filter(filled), numbers[filled]
        if len(lines):
            yield lines, numbers


def read_lines(
    path: PathLike | Source, *, encoding: str | None = None, notes: Notes | None = None
) -> list[str]:
    """Every line of a small file, blank ones included, so that files stay aligned."""
    chunks = line_chunks(path, encoding=encoding, keep_blank=True, notes=notes)
    return [line for chunk in chunks for line in chunk.to_pylist()]


def is_filled(strings: pa.Array) -> np.ndarray:
    """Which strings are not empty."""
    return np.asarray(pc.binary_length(strings)) > 0
