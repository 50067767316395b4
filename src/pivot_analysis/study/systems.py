"""A dataset's systems as a table: where each comes from, and whether it can carry a claim."""

from collections.abc import Mapping, Sequence

import pandas as pd

from pivot_analysis.datasets.records import SystemInfo

_COLLAPSED = "the outputs have collapsed"


def system_table(infos: Mapping[str, SystemInfo], warnings: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each system. One that the audit's `warnings` call collapsed has a `failure`."""
    return pd.DataFrame(
        {"system": name, "system_kind": info.kind, "role": info.role or ""}
        | {"model": info.role or info.model or ""}
        | {key: getattr(info, key) for key in ("status", "reason", "own", "pairs", "credit")}
        | {"failure": info.failure or _collapse(name, warnings), "notes": " ".join(info.notes)}
        for name, info in infos.items()
    )


def _collapse(name: str, warnings: Sequence[str]) -> str:
    # The warning may quote an output, which an offensive corpus must keep out of its tables.
    is_collapsed = any(each.startswith(f"{name}: {_COLLAPSED}:") for each in warnings)
    return _COLLAPSED if is_collapsed else ""
