"""Example pairs for Figures 6 and 7 and the report."""

import numpy as np
import pandas as pd
from Levenshtein import distance

from pivot_analysis.pivots.lexicon import Lexicon, pivot_marks

MASK_TOKEN = "[mask]"
PER_SYSTEM = 6
LEGIBLE_LENGTH = (5, 14)


def _masked(text: str, other: str) -> str:
    kept = set(other.split())
    return " ".join(token if token in kept else MASK_TOKEN for token in text.split())


def pair_examples(pairs: pd.DataFrame, lexicon: Lexicon, seed: int) -> pd.DataFrame:
    """A seeded random draw of each system's pairs that are not copies, legible lengths first.

    The draw ignores how well a pair fits the paper's claims.
    """
    edited = pairs[~pairs["copy"]]
    shuffled = edited.iloc[np.random.default_rng(seed).permutation(len(edited))]
    legible = shuffled["source_length"].between(*LEGIBLE_LENGTH)
    legible &= shuffled["output_length"].between(1, LEGIBLE_LENGTH[1] + 4)
    drawn = shuffled.iloc[np.argsort(~legible.to_numpy(), kind="stable")]
    drawn = drawn.groupby("system", sort=False).head(PER_SYSTEM)
    examples = drawn[["system", "target", "source", "output"]].sort_values("system", kind="stable")
    for side, other in (("source", "output"), ("output", "source")):
        examples[f"{side}_marks"] = pivot_marks(examples[side], lexicon)
        examples[f"masked_{side}"] = list(map(_masked, examples[side], examples[other]))
    masked = (examples[f"masked_{side}"].map(str.split) for side in ("source", "output"))
    return examples.assign(distance=list(map(distance, *masked)))
