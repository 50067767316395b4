"""A dataset's stored pairs, as the systems that a command line would have read."""

from collections.abc import Mapping

from pivot_analysis.datasets.records import SystemInfo
from pivot_analysis.inputs.pairs import System
from pivot_analysis.storage import StrPath, read_frame


def load_pairs(path: StrPath, systems: Mapping[str, SystemInfo]) -> list[System]:
    """The systems of a table of pairs, in its order."""
    loaded = []
    for name, pairs in read_frame(path).groupby("system", sort=False):
        info = systems[str(name)]
        warnings = info.notes if info.own else ()
        system = System(
            str(name),
            pairs.reset_index(drop=True),
            warnings,
            info.tokenized,
            built_in=info.kind == "baseline",
            flagged=bool(info.failure),
            rewrites_test=info.kind in ("baseline", "ours"),
            as_written=not info.own,
        )
        loaded.append(system)
    return loaded
