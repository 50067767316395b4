"""A file, a pipe or standard input: unpacked, decoded, and readable more than once."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits
from pivot_analysis.inputs.names import printable, suffix_of
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.messages import quoted

PathLike = str | os.PathLike[str]

BLOCK_SIZE = 4 << 20
_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
codecs.register_error("as-nul", lambda e: ("\0" * (e.end - e.start), e.end))  # type: ignore[attr-defined]


class Source:
    """One input. `-` is standard input; it and other pipes are copied to a temporary file."""

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        self.name = printable(os.fspath(path))
        self.path = Path(path).absolute()
        self.suffix = suffix_of(path)
        self._stated_encoding = encoding
        self._is_copy = False
        try:
            b"a".decode(encoding or "utf-8", "ignore")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding {quoted(encoding)} is unknown. Use a name such as utf-8 or cp1251."
            ) from None
        with self._explained():
            if self.name == "-":
                if sys.stdin is None or sys.stdin.isatty():
                    raise InputError("'-' reads standard input, but nothing is piped in.")
                self.name = "standard input"
                self._copy(sys.stdin.buffer)
            elif self.path.is_fifo():
                with self.path.open("rb") as pipe:
                    self._copy(pipe)
            with self.path.open("rb") as file:
                magic = file.read(10)
        self._open = next((f for m, f in _OPENERS.items() if magic.startswith(m)), open)

    def _copy(self, stream: IO[bytes]) -> None:
        with tempfile.NamedTemporaryFile(prefix="pivots-", delete=False) as copy:
            self.path, self._is_copy = Path(copy.name), True
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)

    def __getstate__(self) -> tuple[dict[str, Any], bytes | None]:
        """A pipe's temporary file does not outlive this object, so a pickle holds its bytes."""
        return vars(self), self.path.read_bytes() if self._is_copy else None

    def __setstate__(self, state: tuple[dict[str, Any], bytes | None]) -> None:
        vars(self).update(state[0])
        if state[1] is not None:
            self._copy(io.BytesIO(state[1]))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. A failure to read them becomes an InputError."""
        with self._explained(), self._open(self.path, "rb") as file:
            yield file

    @cached_property
    def head(self) -> bytes:
        """The first unpacked bytes."""
        with self.open() as file:
            return file.read(1 << 18)

    @cached_property
    def head_text(self) -> str:
        """The start of the text, for telling the format. It may end inside a line."""
        text = self.head.decode(self.encoding, "ignore").replace("\ufeff", "").replace("\0", "")
        return re.sub("\r\n?", "\n", text)

    @cached_property
    def encoding(self) -> str:
        """The stated encoding, or else UTF-8, UTF-16 or Windows-1252, as the bytes suggest."""
        if self._stated_encoding:
            return self._stated_encoding
        if not (sample := self._sample()):
            return "utf-8"
        from charset_normalizer import from_bytes

        match = from_bytes(sample, cp_isolation=_ENCODINGS).best()
        if match is None:
            raise InputError(
                f"{self.name}: is not text in UTF-8, UTF-16 or Windows-1252. Save the data as "
                "CSV, JSON Lines, Parquet or xlsx, or name its encoding, as in --encoding cp1251."
            )
        return match.encoding.replace("_", "-")

    def _sample(self) -> bytes:
        """The block with the first character beyond ASCII, or nothing if that one is UTF-8."""
        if b"\0" in self.head[:2]:
            return self.head
        with self.open() as file:
            while block := file.read(len(self.head)):
                self.check_unpacked(file.tell())
                if first := not block.isascii() and re.search(rb"[\x80-\xff]", block):
                    character = (block + file.read(3))[first.start() :][:4]
                    return b"" if character.decode(errors="as-nul")[0] != "\0" else block
        return b""

    def text_blocks(self, notes: Notes) -> Iterator[tuple[bytes, np.ndarray]]:
        """The text in blocks of UTF-8, each with the positions of its line feeds.

        A block ends with a line, unless that line is beyond the limit. Bytes that cannot be
        decoded, and NUL bytes, are dropped and counted.
        """
        if self.encoding == "cp1252" and not self._stated_encoding:
            notes.say(self.name, "is not UTF-8; read it as Windows-1252 (--encoding overrides)")
        # A lone carriage return ends a line only in a file whose lines mostly end that way.
        newline = None if self.head.count(b"\r") > 1.5 * self.head.count(b"\n") else "\n"
        line = 1
        with self.open() as file, io.TextIOWrapper(file, self.encoding, "as-nul", newline) as texts:
            while text := texts.read(BLOCK_SIZE) + texts.readline(limits.MAX_LINE_BYTES + 1):
                self.check_unpacked(file.tell())
                if "\0" in text:
                    places = [n for n, each in enumerate(text.split("\n"), line) if "\0" in each]
                    notes.drop_bytes(self.name, text.count("\0"), places)
                    text = text.replace("\0", "")
                if "\r" in text:
                    text = text.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", " ")
                data = text.replace("\ufeff", "").encode(errors="replace")
                ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
                yield data, ends
                line += len(ends)

    def check_unpacked(self, size: int, limit: int = limits.MAX_UNPACKED_BYTES) -> None:
        """Refuse a file whose `size` unpacked is beyond `limit`, or far beyond its packed size."""
        by_ratio = self.path.stat().st_size * limits.MAX_UNPACK_RATIO
        allowed = min(limit, max(by_ratio, limits.RATIO_FROM_BYTES))
        if size > allowed:
            raise InputError(
                f"{self.name}: holds more than {allowed / 1e6:,.0f} MB, the limit for such a file. "
                "Save it as CSV or JSON Lines, not packed, which are streamed."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise InputError(f"{self.name}: no such file or folder. Check the path.") from None
        except IsADirectoryError:
            raise InputError(f"{self.name}: is a folder. Name a file in it.") from None
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
            raise InputError(
                f"{self.name}: the packed file is cut short or damaged ({error}). Copy it again."
            ) from None
        except UnicodeError as error:
            raise InputError(f"{self.name}: cannot be decoded ({error}). Set --encoding.") from None
        except OSError as error:
            raise InputError(f"{self.name}: cannot be read ({error.strerror or error}).") from None
