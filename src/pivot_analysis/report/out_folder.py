"""Writing several files into a user's folder, all or none."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.storage import StrPath


def check_out_folder(folder: StrPath, names: Iterable[str], inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before any work, a folder that cannot take `names` or where they are inputs."""
    existing = next(
        path for path in (Path(folder), *Path(folder).absolute().parents) if path.exists()
    )
    if not existing.is_dir():
        raise InputError(f"--out {folder}: {existing} is a file. Name a folder.")
    if not os.access(existing, os.W_OK):
        raise InputError(f"--out {folder}: {existing} is not writable. Name another folder.")
    read = {os.path.realpath(path) for path in inputs}
    for path in (Path(folder, name) for name in names):
        if path.is_dir() or os.path.realpath(path) in read:
            what = "a folder" if path.is_dir() else "an input"
            raise InputError(f"--out {folder} would replace {path}, which is {what}. Name another.")


@contextmanager
def staged(folder: StrPath) -> Iterator[Path]:
    """Yield an empty folder whose files move into `folder` once all of them are written."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as stage:
            yield Path(stage)
            for path in sorted(Path(stage).iterdir()):
                path.replace(Path(folder, path.name))
    except OSError as error:
        raise PivotError(f"Cannot write to {folder}: {error.strerror or error}.") from error
