"""Checksums of files, in the two forms that the registry pins."""

import hashlib
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
