"""A file, a pipe or standard input as bytes that can be read twice, unpacked if need be."""

from __future__ import annotations

import bz2
import gzip
import lzma
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits

PathLike = str | os.PathLike[str]

BLOCK_BYTES = 4 << 20
PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}


class Source:
    """One input. `-` is standard input; it and other pipes are copied to a temporary file."""

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        self.encoding = encoding
        self.name = os.fsencode(path).decode("utf-8", "replace")
        self.path = Path(path)
        with self._explained():
            if self.name == "-":
                if sys.stdin is None or sys.stdin.isatty():
                    raise InputError("'-' reads standard input, but nothing is piped in.")
                self.name = "standard input"
                self.path = self._spool(sys.stdin.buffer)
            elif self.path.is_fifo():
                with self.path.open("rb") as pipe:
                    self.path = self._spool(pipe)
            with self.path.open("rb") as file:
                magic = file.read(10)
        self._unpack = next((f for m, f in _UNPACKERS.items() if magic.startswith(m)), None)

    @property
    def suffix(self) -> str:
        """The lower-case extension, under any `.gz`."""
        return Path(plain_name(self.name)).suffix.lower()

    def head(self, size: int = 1 << 16) -> bytes:
        """The first unpacked bytes."""
        return next(self.blocks(size), b"")

    def blocks(self, size: int | None = None) -> Iterator[bytes]:
        """All unpacked bytes, a block at a time."""
        total = 0
        with self._explained(), (self._unpack or open)(self.path, "rb") as file:
            while block := file.read(size or BLOCK_BYTES):
                total += len(block)
                if self._unpack:
                    self.check_unpacked(total)
                yield block

    def seekable_path(self) -> Path:
        """A path to the unpacked bytes, for formats that are not read front to back."""
        if self._unpack:
            with tempfile.TemporaryFile() as copy:
                copy.writelines(self.blocks())
                copy.seek(0)
                self.path, self._unpack = self._spool(copy), None
        return self.path

    def check_unpacked(self, size: int, limit: int | None = None) -> None:
        """Refuse a file that unpacks to more than any real corpus does."""
        by_ratio = self.path.stat().st_size * limits.MAX_UNPACK_RATIO
        allowed = min(limit or limits.MAX_UNPACKED_BYTES, max(by_ratio, limits.RATIO_FROM_BYTES))
        if size > allowed:
            raise InputError(
                f"{self.name}: unpacks to more than {allowed / 1e6:,.0f} MB, the limit for a "
                "packed file of its size. If that is intended, pass it as plain text or CSV."
            )

    def _spool(self, stream: IO[bytes]) -> Path:
        with tempfile.NamedTemporaryFile(prefix="pivots-", delete=False) as copy:
            weakref.finalize(self, Path(copy.name).unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)
        return Path(copy.name)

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
        except OSError as error:
            raise InputError(f"{self.name}: cannot be read ({error.strerror or error}).") from None


def plain_name(path: PathLike) -> str:
    """A file's name without its folder and without `.gz`."""
    file = Path(path)
    return file.stem if file.suffix.lower() in PACKED_SUFFIXES else file.name


def as_source(path: PathLike | Source, encoding: str | None = None) -> Source:
    """`path` as a Source, unless it is one."""
    return path if isinstance(path, Source) else Source(path, encoding)
