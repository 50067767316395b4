"""The sample of a system's pairs that is parsed or judged, and the statistics of a sample."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from pivot_analysis.audit.edits import Pairs, word_keys
from pivot_analysis.audit.summary import by_source, compare_ratios, estimate_ratios
from pivot_analysis.stats import Difference, Estimate, Ratio

#: A longer source counts as one pair for each of this many tokens.
PASSAGE_TOKENS = 50


def sample_rows(pairs: Pairs, size: int, seed: int) -> np.ndarray:
    """The rows of at most `size` pairs, in a seeded order.

    The order depends on the words alone, so systems with the same sources get the same sample,
    and a smaller sample is the start of a larger one.
    """
    salt = np.random.default_rng([seed, 5]).integers(1 << 63, size=2, dtype=np.uint64) | 1
    ranks = pairs.source_keys * salt[0]
    ranks = (ranks ^ (ranks >> 32)) * salt[1]
    last = min(size, len(pairs)) - 1
    rows = np.flatnonzero(ranks <= np.partition(ranks, last)[last])
    outputs = word_keys(pairs.output.take(rows), pairs.words)
    rows = rows[np.lexsort((outputs, pairs.target[rows], ranks[rows]))]
    return rows[: fitting(pairs.source.lengths[rows], size)]


def fitting(lengths: np.ndarray, size: int) -> int:
    """How many of the first sources make up a sample of `size`. It is at least one."""
    passages = np.maximum(-(-lengths // PASSAGE_TOKENS), 1)
    return max(1, int(np.searchsorted(np.cumsum(passages), size, "right")))


@dataclass
class Measured:
    """Statistics of a sample of one system's pairs."""

    pairs: Pairs
    ratios: dict[str, Ratio]
    estimates: dict[str, Estimate]
    against_chance: dict[str, Difference] = field(default_factory=dict)

    @classmethod
    def of(
        cls, pairs: Pairs, ratios: dict[str, Ratio], seed: int, **controls: dict[str, Ratio]
    ) -> Self:
        """Estimate `ratios`, and each control's as `<name>_<control>`. Test against `chance`.

        A control may cover only the first pairs.
        """
        keys = pairs.source_keys
        measured = cls(pairs, ratios, estimate_ratios(by_source(ratios, keys), seed))
        for suffix, control in controls.items():
            n = len(next(iter(control.values()))[0])
            theirs = by_source(control, keys[:n])
            found = estimate_ratios(theirs, seed)
            measured.estimates |= {f"{name}_{suffix}": each for name, each in found.items()}
            if suffix == "chance":
                own = {name: (top[:n], bottom[:n]) for name, (top, bottom) in ratios.items()}
                measured.against_chance = compare_ratios(by_source(own, keys[:n]), theirs, seed)
        return measured
