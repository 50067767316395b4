"""Finding files at any depth of a folder, zip or tar.

A member is only ever read as a stream. Its name never becomes a path that is written to.
"""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from pivot_analysis.datasets.sources import Unavailable

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
Opener = Callable[[], IO[bytes]]
_READ_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,  # an encrypted zip, or an unknown compression
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


class Damaged(Unavailable):
    """The archive as a whole is unusable, as opposed to lacking a file."""


def copy(opener: Opener, target: Path, origin: object) -> None:
    """Copy a stream. Failing to read is `Damaged`; failing to write is left an `OSError`."""

    def blocks() -> Iterator[bytes]:
        try:
            with opener() as stream:
                while block := stream.read(1 << 20):
                    yield block
        except _READ_ERRORS as error:
            raise Damaged(f"{origin} cannot be read ({error})") from error

    with target.open("wb") as file:
        file.writelines(blocks())


@contextmanager
def open_archive(path: Path) -> Iterator[dict[str, Opener]]:
    """The regular files of `path` by name. Archives in a folder count as part of it."""
    if not path.exists():
        raise Unavailable(f"{path} does not exist")
    with ExitStack() as stack:
        yield _folder_files(path, stack) if path.is_dir() else _archive_files(path, stack)


def find(files: dict[str, Opener], name: str, origin: object) -> str:
    """The shallowest file whose path ends in `name`."""
    found = sorted((key.count("/"), key) for key in files if f"/{key}".endswith(f"/{name}"))
    if not found:
        raise Unavailable(f"{origin} has no {name}")
    if len(found) > 1 and found[0][0] == found[1][0]:
        raise Unavailable(f"{origin} has {name} twice, as {found[0][1]} and {found[1][1]}")
    return found[0][1]


def _folder_files(root: Path, stack: ExitStack) -> dict[str, Opener]:
    files: dict[str, Opener] = {}
    seen: set[Path] = set()
    for folder, children, names in os.walk(root, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            children.clear()
            continue
        seen.add(real)
        children.sort()
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            key = f"{root.resolve().name}/{path.relative_to(root).as_posix()}"
            if not path.name.endswith(SUFFIXES):
                files[key] = partial(io.FileIO, path)
                continue
            try:
                inner = _archive_files(path, stack)
            except Damaged:
                continue  # an unrelated, damaged archive must not make the folder unusable
            files |= {f"{key}/{name}": member for name, member in inner.items()}
    return files


def _archive_files(path: Path, stack: ExitStack) -> dict[str, Opener]:
    files: dict[str, Any]
    try:
        if tarfile.is_tarfile(path):
            tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
            members = tar.getmembers()
            _refuse_escapes(path, [member.name for member in members])
            files = {m.name: partial(tar.extractfile, m) for m in members if m.isfile()}
        elif zipfile.is_zipfile(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
            _refuse_escapes(path, archive.namelist())
            files = {
                info.filename: partial(archive.open, info)
                for info in archive.infolist()
                if not info.is_dir() and info.external_attr >> 28 != 0o12  # a symbolic link
            }
        else:
            raise Damaged(f"{path} is not a folder or a whole zip or tar file")
    except _READ_ERRORS as error:
        raise Damaged(f"{path} cannot be read ({error})") from error
    return {name.replace("\\", "/"): member for name, member in files.items()}


def _refuse_escapes(path: Path, names: Sequence[str]) -> None:
    for name in names:
        parsed = PureWindowsPath(name)  # knows both separators, and drive letters
        if parsed.anchor or ".." in parsed.parts:
            raise Damaged(f"{path} is refused: its member {name!r} points outside it")
