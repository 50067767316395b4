"""The former way to read a dataset's evaluation."""

from pathlib import Path
from typing import Any

from pivot_analysis.storage import StrPath, read_versioned


def read_summary(folder: StrPath) -> dict[str, Any]:
    """Read `summary.json`."""
    return read_versioned(Path(folder, "summary.json"), "dataset evaluation", 1)


def forget_failures(records: list[StrPath]) -> bool:
    """The former home of `workflow.evaluation.forget_failures`."""
    present = [Path(path) for path in records if Path(path).exists()]
    failed = [path for path in present if read_versioned(path, "model record", 1)["missing"]]
    for path in failed:
        path.unlink()
    return bool(failed)
