"""Checksums: of files, in the two forms that the registry pins, and of word lists."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def words_digest(words: Iterable[str], digits: int = 12) -> str:
    """A short fingerprint of a set of words, for a recipe or a signature."""
    return hashlib.sha256("\n".join(sorted(words)).encode()).hexdigest()[:digits]


def git_blob_sha1(path: Path) -> str:
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()


def matches(path: Path, checksum: str) -> bool:
    """Whether `path` is a readable file with the checksum ``sha256:HEX`` or ``git:HEX``."""
    kind, _, expected = checksum.partition(":")
    try:
        return {"sha256": sha256, "git": git_blob_sha1}[kind](path) == expected
    except OSError:
        return False
