"""A dataset's systems: where each comes from, and whether it can carry a claim."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from pivot_analysis.audit.checks import COLLAPSED, collapse
from pivot_analysis.audit.cleaning import cleaned
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.records import SystemInfo
from pivot_analysis.inputs.pairs import System


def flag_failures(
    infos: Mapping[str, SystemInfo], systems: Iterable[System]
) -> dict[str, SystemInfo]:
    """`infos` with the `failure` of each of the `systems` that has none from its training."""
    found = {s.name: replace(infos[s.name], failure=_failure(s)) for s in systems if not s.flagged}
    return {**infos, **found}


def _failure(system: System) -> str:
    """It quotes no output, which an offensive corpus must keep out of its tables."""
    pairs = cleaned(system).pairs
    if collapse(Pairs.encode(Corpus.from_texts({}), pairs)):
        return COLLAPSED
    return "most outputs have failed" if pairs["failed"].mean() > 0.5 else ""


def sound_pairs(pairs: pd.DataFrame, infos: Mapping[str, SystemInfo]) -> pd.DataFrame:
    """The pairs of the systems without a `failure`, or all if each has one."""
    sound = pairs[pairs["system"].isin([name for name in infos if not infos[name].failure])]
    return sound if len(sound) else pairs


def system_table(infos: Mapping[str, SystemInfo]) -> pd.DataFrame:
    """A row for each system."""
    return pd.DataFrame(
        {"system": name, "system_kind": info.kind, "role": info.role or ""}
        | {"model": info.role or info.model or ""}
        | {key: getattr(info, key) for key in ("status", "reason", "own", "pairs", "credit")}
        | {"failure": info.failure, "notes": " ".join(info.notes)}
        for name, info in infos.items()
    )
