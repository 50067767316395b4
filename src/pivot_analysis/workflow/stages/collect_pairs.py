"""One table of a dataset's pairs: released systems, our trained runs and the pivot swap."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pivot_analysis.datasets.records import PAIR_COLUMNS, read_systems, write_systems
from pivot_analysis.storage import StrPath, read_frame, write_frame
from pivot_analysis.transfer.results import read_outputs


def _described(kind: str, role: str | None, credit: str, pairs: int) -> dict[str, Any]:
    return {
        "kind": kind,
        "role": role,
        "credit": credit,
        "licence": "",
        "tokenized": kind == "ours",
        "status": "ok",
        "reason": "",
        "pairs": pairs,
        "notes": [],
    }


def collect_pairs(
    released: StrPath,
    released_systems: StrPath,
    swap: StrPath,
    trained: Mapping[str, StrPath],
    pairs_path: StrPath,
    systems_path: StrPath,
) -> None:
    """`trained` maps `cg` and `ca` to the outputs of our runs, "CG (ours)" and "CA (ours)"."""
    frames, systems = [read_frame(released)], read_systems(released_systems)
    for model, path in trained.items():
        name = f"{model.upper()} (ours)"
        frame = read_outputs(path)
        frames.append(frame.assign(system=name))
        systems[name] = _described("ours", model.upper(), "trained by this workflow", len(frame))
    frames.append(read_frame(swap))
    for name, frame in frames[-1].groupby("system"):
        systems[str(name)] = _described("baseline", None, "built by this workflow", len(frame))
    aligned = [frame.reindex(columns=PAIR_COLUMNS).astype("string") for frame in frames]
    write_frame(pairs_path, pd.concat(aligned, ignore_index=True))
    write_systems(systems_path, systems)
