"""How far an audit's figures depend on its thresholds, its mask and its protocol."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.summary import COMPARED, totals
from pivot_analysis.pivots.protocol import CHOICES

_REPORTED = (*COMPARED, "distance_1")


def totals_by_system(
    auditor: Auditor, pairs: Pairs, systems: np.ndarray, masks: tuple[str, ...]
) -> Iterator[dict[str, Any]]:
    """For each mask and system, the main statistics and their chance levels."""
    chance, is_pivot = auditor.by_chance(pairs), auditor.is_pivot(pairs.words)
    source_pivots = pairs.source.keep_tokens(is_pivot[pairs.source.ids]).lengths
    for mask in masks:
        edits, control = auditor.measure(pairs, mask), auditor.measure(chance, mask)
        for system in dict.fromkeys(systems):
            rows = systems == system
            real, random = totals(edits[rows]), totals(control[rows])
            yield {
                "system": system,
                "p0": auditor.lexicon.p0,
                "f0": auditor.lexicon.f0,
                "mask": mask,
                "pairs": int(rows.sum()),
                "source_pivot_share": source_pivots[rows].sum()
                / max(pairs.source.lengths[rows].sum(), 1),
                **{name: real[name] for name in _REPORTED},
                **{f"{name}_chance": random[name] for name in COMPARED},
            }


def sweep(
    auditor: Auditor, pairs: Pairs, systems: np.ndarray, grid: Mapping[str, Any]
) -> pd.DataFrame:
    """`totals_by_system` at each (p0, f0) of `grid`, under each of the three masks."""
    return pd.DataFrame(
        row
        for p0 in grid["p0"]
        for f0 in grid["f0"]
        for row in totals_by_system(auditor.at(p0, f0), pairs, systems, CHOICES["mask"])
    )
