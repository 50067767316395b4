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


def flag_collapsed(
    infos: Mapping[str, SystemInfo], systems: Iterable[System]
) -> dict[str, SystemInfo]:
    """`infos` with a `failure` for each of the `systems` that an audit would call collapsed."""
    flagged, no_corpus = dict(infos), Corpus.from_texts({})
    for system in systems:
        if not system.flagged and collapse(Pairs.encode(no_corpus, cleaned(system).pairs)):
            # The evidence quotes an output, which an offensive corpus must keep out of its tables.
            flagged[system.name] = replace(infos[system.name], failure=COLLAPSED)
    return flagged


def system_table(infos: Mapping[str, SystemInfo]) -> pd.DataFrame:
    """A row for each system."""
    return pd.DataFrame(
        {"system": name, "system_kind": info.kind, "role": info.role or ""}
        | {"model": info.role or info.model or ""}
        | {key: getattr(info, key) for key in ("status", "reason", "own", "pairs", "credit")}
        | {"failure": info.failure, "notes": " ".join(info.notes)}
        for name, info in infos.items()
    )
