"""Atomic writes, and the version stamp that every stored format carries."""

from __future__ import annotations

import glob
import json
import math
import os
import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pivot_analysis.errors import InputError, PivotError

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | os.PathLike[str]

FRAME_VERSION = 1
MANIFEST = ".pivot-analysis.json"
"""The file that marks a folder of a command's results."""
_ABANDONED_SECONDS = 3600
_FRAME_KEY = b"pivot-analysis/table"


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    elif os.path.lexists(path):
        path.unlink()


def _clear_leftovers(path: Path) -> None:
    """Remove what killed writers of `path` left beside it. A recent one may still be at work."""
    for kind in ("partial", "replaced"):
        for leftover in path.parent.glob(f".{kind}-{'?' * 8}-{glob.escape(path.name)}"):
            with suppress(OSError):
                if time.time() - leftover.stat().st_mtime > _ABANDONED_SECONDS:
                    _remove(leftover)


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a hidden sibling of `path`, to be made as a file or a folder, then move it in place.

    The sibling keeps the file's suffix. If the block fails, `path` is left as it was.
    """
    path = Path(path)
    token = uuid.uuid4().hex[:8]
    partial = path.with_name(f".partial-{token}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _clear_leftovers(path)
        yield partial
        if partial.is_dir() and path.is_dir():
            replaced = path.rename(path.with_name(f".replaced-{token}-{path.name}"))
            partial.rename(path)
            _remove(replaced)
        else:
            partial.replace(path)
    except OSError as error:
        raise PivotError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        _remove(partial)


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 text atomically, with its line ends as given."""
    with atomic_path(path) as partial:
        partial.write_bytes(text.encode())


def plain(value: Any) -> Any:
    """`value` in the types of strict JSON: NumPy values unwrapped, and NaN or infinity as None."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def write_json(path: StrPath, value: Any) -> None:
    """Write strict JSON atomically."""
    write_text(path, json.dumps(plain(value), indent=1, ensure_ascii=False) + "\n")


def write_versioned(path: StrPath, format: str, version: int, payload: Mapping[str, Any]) -> None:
    """Write `payload` as JSON, stamped with the keys `format` and `version`."""
    write_json(path, {"format": f"pivot-analysis/{format}", "version": version, **payload})


def _check_version(path: StrPath, found: object, known: int) -> None:
    if not isinstance(found, int) or found < 1:
        raise InputError(f"{path} has no valid format version (found {found!r}).")
    if found > known:
        raise InputError(
            f"{path} has format version {found}, and this release reads up to {known}. "
            "Upgrade pivot-analysis."
        )


def read_versioned(path: StrPath, format: str, version: int) -> dict[str, Any]:
    """The payload of a file from `write_versioned`. Other formats and later versions are errors."""
    invalid = f"{path} is not a valid {format} file"
    try:
        content = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{invalid}: it is not JSON ({error}).") from error
    if not isinstance(content, dict) or content.pop("format", None) != f"pivot-analysis/{format}":
        raise InputError(f"{invalid} written by pivot-analysis.")
    _check_version(path, content.pop("version", None), version)
    return content


def write_frame(path: StrPath, frame: pd.DataFrame) -> None:
    """Write a result table as Parquet, atomically and with a format version."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(frame, preserve_index=False)
    stamp = {**(table.schema.metadata or {}), _FRAME_KEY: str(FRAME_VERSION).encode()}
    with atomic_path(path) as partial:
        pq.write_table(table.replace_schema_metadata(stamp), partial)


def read_frame(path: StrPath) -> pd.DataFrame:
    """Read a table from `write_frame`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(os.fspath(path)) as file:
            table = file.read()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read the table {path}: {error}") from error
    stamp = (table.schema.metadata or {}).get(_FRAME_KEY, b"")
    _check_version(path, int(stamp) if stamp.isdigit() else None, FRAME_VERSION)
    return table.to_pandas()
