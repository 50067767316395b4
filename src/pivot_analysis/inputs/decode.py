"""Bytes in any common encoding as blocks of whole lines of valid UTF-8."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.source import Source
from pivot_analysis.messages import quoted

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_KINDS = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"PK\x03\x04": "a zip archive",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x93NUMPY": "a NumPy array",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    b"SQLite format 3\0": "a database",
}
_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])
_LOST = "\udcff"
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED_NON_ASCII = re.compile("[^\x00-\x7f\udc80-\udcff]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]{4,}")
codecs.register_error("pivots-mark", lambda error: (_LOST, error.end))  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Block:
    """Whole lines of UTF-8, each ending in a line feed; `ends` holds the line feeds' positions."""

    data: bytes
    first_line: int
    ends: np.ndarray

    @classmethod
    def of(cls, data: bytes, first_line: int) -> Block:
        """Index the lines of `data`."""
        return cls(data, first_line, np.flatnonzero(np.frombuffer(data, np.uint8) == 10))


def as_arrow(data: bytes, offsets: np.ndarray | None = None) -> pa.Array:
    """View bytes as Arrow strings without copying: one string, or those between `offsets`."""
    bounds = np.asarray([0, len(data)] if offsets is None else offsets, np.int32)
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(bounds) - 1, buffers)


def text_blocks(source: Source, notes: Notes, max_line: int | None = None) -> Iterator[Block]:
    """Decode a text file. What had to be repaired or dropped is counted in `notes`."""
    max_line = max_line or limits.MAX_LINE_BYTES
    line, rest = 1, b""
    for data in _with_line_feeds(_as_utf8(source)):
        cut = data.rfind(b"\n") + 1
        if cut:
            block = Block.of(b"".join((rest, memoryview(data)[:cut])), line)
            _check_length(source, np.diff(block.ends, prepend=-1), line, max_line)
            yield _repair(block, source, notes)
            line, rest = line + len(block.ends), b""
        rest += data[cut:]
        _check_length(source, np.array([len(rest)]), line, max_line)
    if rest:
        yield _repair(Block.of(rest + b"\n", line), source, notes)


def head_text(source: Source, size: int = 1 << 18) -> str:
    """Roughly the first `size` bytes as text, for telling the format. May end inside a line."""
    data = next(_with_line_feeds(_as_utf8(source, size)), b"")
    return data.decode("utf-8", "replace").replace("\0", "").replace("\ufeff", "")


def _check_length(source: Source, lengths: np.ndarray, first_line: int, limit: int) -> None:
    if lengths.max() > limit:
        raise InputError(
            f"{source.name}, line {first_line + int(np.argmax(lengths > limit))}: longer than the "
            f"limit of {limit / 1e6:,.0f} MB. Put each example on a line of its own."
        )


def _encoding(source: Source, head: bytes) -> str:
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    if head.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if source.encoding:
        try:
            b"a".decode(source.encoding, "ignore")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding {quoted(source.encoding)} is unknown. Use a name such as utf-8, "
                "cp1251, shift_jis or gb18030."
            ) from None
        return codecs.lookup(source.encoding).name
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _as_utf8(source: Source, size: int | None = None) -> Iterator[bytes]:
    head = source.head()
    encoding = _encoding(source, head)
    text = head if encoding == "utf-8" else head.decode(encoding, "ignore").encode()
    kind = next((kind for magic, kind in _BINARY_KINDS.items() if head.startswith(magic)), None)
    if kind or len(text) - len(text.translate(None, _CONTROLS)) > max(2, len(text) / 20):
        raise InputError(
            f"{source.name}: is {kind or 'a binary file'}, not text. Save the data as CSV, TSV, "
            "JSON, JSON Lines, Parquet or xlsx."
        )
    if encoding == "utf-8":
        yield from source.blocks(size)
        return
    decoder = codecs.getincrementaldecoder(encoding)("pivots-mark")
    try:
        for block in source.blocks(size):
            yield decoder.decode(block).encode("utf-8", "surrogateescape")
        yield decoder.decode(b"", final=True).encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise InputError(f"{source.name}: is not {encoding} ({error}). Set --encoding.") from None


def _with_line_feeds(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A lone carriage return ends a line only in a file whose lines mostly end that way."""
    lone, held = None, b""
    for data in blocks:
        data, held = held + data, b""
        if b"\r" in data:
            if data.endswith(b"\r"):
                data, held = data[:-1], b"\r"
            data = data.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")
            lone = lone or (b"\n" if data.count(b"\r") * 2 >= data.count(b"\n") else b" ")
            data = data.replace(b"\r", lone)
        yield data
    if held:
        yield b"\n"


def _repair(block: Block, source: Source, notes: Notes) -> Block:
    data = block.data
    if b"\0" in data:
        at = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)
        places = np.unique(np.searchsorted(block.ends, at)) + block.first_line
        notes.count(source.name, "removed {}", places, noun="NUL byte", amount=len(at))
        data = data.replace(b"\0", b"")
    if not data.isascii():
        data = data.replace(codecs.BOM_UTF8, b"")
        try:
            as_arrow(data).validate(full=True)
        except pa.ArrowInvalid:
            data = _mend_lines(data, block.first_line, source, notes)
    return block if data is block.data else Block.of(data, block.first_line)


def _mend_lines(data: bytes, first_line: int, source: Source, notes: Notes) -> bytes:
    """Read lines that are not UTF-8 as Windows-1252, unless the encoding is known."""
    guess = not source.encoding and not source.head(4).startswith(tuple(m for m, _ in _MARKS))
    lines = data.decode("utf-8", "surrogateescape").split("\n")
    broken = [i for i, line in enumerate(lines) if _UNDECODED.search(line)]
    if guess:
        _refuse_other_alphabets([lines[i] for i in broken], first_line + broken[0], source)
    for i in broken:
        line, place = lines[i], [first_line + i]
        if guess and not _DECODED_NON_ASCII.search(line):
            line = line.encode("utf-8", "surrogateescape").decode("cp1252", "pivots-mark")
            read = len(_DECODED_NON_ASCII.findall(line))
            message = "not UTF-8; read {} as Windows-1252, which --encoding overrides"
            notes.count(source.name, message, place if read else [], noun="byte", amount=read)
        lines[i], lost = _UNDECODED.subn("", line)
        place = place if lost else []
        notes.count(source.name, "dropped {}", place, noun="undecodable byte", amount=lost)
    return "\n".join(lines).encode()


def _refuse_other_alphabets(broken: list[str], line: int, source: Source) -> None:
    """Western text has single accented letters; long runs of them mean another code page."""
    text = "\n".join(broken)
    raw = text.encode("utf-8", "surrogateescape")
    high = int((np.frombuffer(raw, np.uint8) > 127).sum())
    in_runs = sum(map(len, _HIGH_RUN.findall(raw)))
    if in_runs >= 8 and in_runs > high / 2 and len(_UNDECODED.findall(text)) > high / 3:
        raise InputError(
            f"{source.name}, line {line}: is neither UTF-8 nor Windows-1252. Save it as UTF-8, or "
            "name its encoding, as in --encoding cp1251 (or shift_jis, gb18030, euc_kr; utf-8 "
            "drops the bad bytes)."
        )
