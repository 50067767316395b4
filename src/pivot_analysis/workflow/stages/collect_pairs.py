"""One table of a dataset's pairs: released systems, our trained runs and the pivot swap."""

from collections.abc import Mapping

import pandas as pd

from pivot_analysis.datasets.records import SystemInfo, load_system_info, save_system_info
from pivot_analysis.inputs.pairs import PAIR_COLUMNS
from pivot_analysis.storage import StrPath, read_frame, write_frame
from pivot_analysis.transfer.results import read_outputs


def collect_pairs(
    released: StrPath,
    released_systems: StrPath,
    swap: StrPath,
    trained: Mapping[str, StrPath],
    pairs_path: StrPath,
    systems_path: StrPath,
) -> None:
    """`trained` maps `cg` and `ca` to the outputs of our runs, "CG (ours)" and "CA (ours)"."""
    frames, systems = [read_frame(released)], load_system_info(released_systems)
    for model, path in trained.items():
        name = f"{model.upper()} (ours)"
        frame = read_outputs(path)
        frames.append(frame.assign(system=name))
        systems[name] = SystemInfo(
            "ours", model.upper(), "trained by this workflow", pairs=len(frame)
        )
    frames.append(read_frame(swap))
    for name, frame in frames[-1].groupby("system"):
        systems[str(name)] = SystemInfo(
            "baseline", credit="built by this workflow", tokenized=False, pairs=len(frame)
        )
    aligned = [frame.reindex(columns=PAIR_COLUMNS).astype("string") for frame in frames]
    write_frame(pairs_path, pd.concat(aligned, ignore_index=True))
    save_system_info(systems_path, systems)
