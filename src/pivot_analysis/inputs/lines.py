"""Text files with one example a line, streamed as Arrow strings."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import PathLike, Source


def raw_lines(source: Source, notes: Notes) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Chunks of lines, each with its line feed, and their numbers, which count from 1."""
    first = 1
    for data, ends in source.text_blocks(notes):
        if not data:
            continue
        if not data.endswith(b"\n"):
            data, ends = data + b"\n", np.append(ends, len(data))
        offsets = np.append(0, ends + 1).astype(np.int32)
        if (too_long := np.diff(offsets) > limits.MAX_LINE_BYTES).any():
            raise InputError(
                f"{source.name}, line {first + too_long.argmax()}: longer than the limit of "
                f"{limits.MAX_LINE_BYTES / 1e6:,.0f} MB. Put each example on a line of its own."
            )
        lines = pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(data))
        yield lines, np.arange(len(ends)) + first
        first += len(ends)


def line_chunks(
    path: PathLike | Source, *, encoding: str | None = None, notes: Notes | None = None
) -> Iterator[pa.Array]:
    """Every line of a file without its outer white space, a few megabytes at a time."""
    source = path if isinstance(path, Source) else Source(path, encoding)
    for lines, _ in raw_lines(source, notes or Notes()):
        yield pc.utf8_trim_whitespace(lines)


def read_lines(
    path: PathLike | Source, *, encoding: str | None = None, notes: Notes | None = None
) -> list[str]:
    """Every line of a small file, blank ones included, so that files stay aligned."""
    chunks = line_chunks(path, encoding=encoding, notes=notes)
    return [line for chunk in chunks for line in chunk.to_pylist()]
