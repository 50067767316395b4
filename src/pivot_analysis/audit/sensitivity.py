"""How far an audit's figures depend on its thresholds, its mask and its protocol."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs, modified_words
from pivot_analysis.audit.measures import WITH_CHANCE
from pivot_analysis.audit.summary import totals
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.inputs.pairs import System
from pivot_analysis.pivots.method import Method

# The sweep and the ablation use a sample of this many pairs of each system.
SAMPLED_PAIRS = 2000
SWEEP_GRID = {"p0": (0.5, 0.6, 0.7, 0.8, 0.9), "f0": (1, 10, 100)}
_REPORTED = (*WITH_CHANCE, "distance_1")


class _Remeasured:
    """Pairs that are measured under many lexicons. Most columns then need computing only once."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs, self._modified = pairs, modified_words(pairs)
        self._edits: pd.DataFrame | None = None

    def measure(self, auditor: Auditor, mask: str) -> pd.DataFrame:
        if mask != "modified" or auditor.renumbers:
            return auditor.measure(self.pairs, mask)
        if self._edits is None:
            self._edits = auditor.measure(self.pairs, mask)
        is_pivot = auditor.is_pivot(self.pairs.words)[self._modified.ids]
        return self._edits.assign(modified_pivots=self._modified.keep_tokens(is_pivot).lengths / 2)


def sampled(system: System, pairs: Pairs) -> System:
    """The system with only a sample of its encoded `pairs`, for a sweep or an ablation."""
    return replace(system, pairs=system.pairs.iloc[np.sort(pairs.first_rows(SAMPLED_PAIRS))])


def _encoded(
    auditor: Auditor, systems: Sequence[System]
) -> tuple[_Remeasured, _Remeasured, np.ndarray]:
    """The systems' pairs as one set, its chance control, and each pair's system."""
    frames = []
    for system in systems:
        frame = system.pairs
        if not system.tokenized and auditor.corpus.tokenizer != "default":
            frame = frame.assign(**{side: normalize(frame[side]) for side in ("source", "output")})
        frames.append(frame)
    sample = pd.concat(frames)
    pairs, names = auditor.encode(sample), sample["system"].to_numpy()
    random = [auditor.by_chance(pairs.take(names == name)).output for name in pd.unique(names)]
    return _Remeasured(pairs), _Remeasured(replace(pairs, output=Sentences.concat(random))), names


def _totals_by_system(
    auditor: Auditor,
    own: _Remeasured,
    chance: _Remeasured,
    systems: np.ndarray,
    masks: tuple[str, ...],
) -> Iterator[dict[str, Any]]:
    """For each mask and system, the main statistics and their chance levels."""
    pairs, is_pivot = own.pairs, auditor.is_pivot(own.pairs.words)
    source_pivots = pairs.source.keep_tokens(is_pivot[pairs.source.ids]).lengths
    for mask in masks:
        edits, control = own.measure(auditor, mask), chance.measure(auditor, mask)
        for system in dict.fromkeys(systems):
            rows = systems == system
            real, random = totals(edits[rows]), totals(control[rows])
            yield {
                "system": system,
                "p0": auditor.pivots.p0,
                "f0": auditor.pivots.f0,
                "mask": mask,
                "pairs": int(rows.sum()),
                "source_pivot_share": source_pivots[rows].sum()
                / max(pairs.source.lengths[rows].sum(), 1),
                **{name: real[name] for name in _REPORTED},
                **{f"{name}_chance": random[name] for name in WITH_CHANCE},
            }


def sweep(
    auditor: Auditor, systems: Sequence[System], grid: Mapping[str, Any], masks: tuple[str, ...]
) -> pd.DataFrame:
    """The main statistics at each (p0, f0) of `grid`, under each of `masks`."""
    sample = _encoded(auditor, systems)
    auditors = (auditor.at(p0, f0) for p0 in grid["p0"] for f0 in grid["f0"])
    return pd.DataFrame(row for each in auditors for row in _totals_by_system(each, *sample, masks))


def ablation(
    methods: Mapping[str, Method], systems: Sequence[System], fit: Callable[[Method], Auditor]
) -> Iterator[dict[str, Any]]:
    """Each protocol as it is, and with one setting at a time taken from the other."""
    for base, other in (("paper", "released"), ("released", "paper")):
        own, theirs = methods[base].protocol.settings, methods[other].protocol.settings
        changes = [
            {key: value}
            for key, value in theirs.items()
            if value != own[key] and not key.startswith("histogram")
        ]
        for change in [{}, *changes]:
            auditor = fit(methods[base].with_settings(**change))
            setting, value = next(iter(change.items()), ("", ""))
            masks = (auditor.protocol.mask,)
            for row in _totals_by_system(auditor, *_encoded(auditor, systems), masks):
                yield {"protocol": base, "setting": setting, "value": str(value), **row}
