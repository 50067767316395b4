"""The kind of each pair: copy, pivot swap or low overlap by its words, and else by its trees."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.measures import KINDS
from pivot_analysis.audit.structure.sample import PASSAGE_TOKENS

LOW_OVERLAP = 0.25
#: Any two long texts share their function words, so they are also compared by pairs of words.
LONG_LOW_OVERLAP = 0.15
#: One word more or less, such as "not", is no change of structure.
MAX_TREE_EDITS = 1


def word_kinds(pairs: Pairs, is_pivot: np.ndarray) -> pd.DataFrame:
    """Each pair's `kind`, as far as its words decide that, and the `overlap` of its words.

    The overlap is Dice's: twice the shared distinct words, over those of both sides.
    """
    sides, n_words = (pairs.source, pairs.output), len(pairs.words)
    used = np.flatnonzero(sum(np.bincount(side.ids, minlength=n_words) for side in sides))
    is_word = np.zeros(n_words, bool)
    is_word[used] = pc.match_substring_regex(pairs.words.take(used), r"\PP").to_numpy(False)

    def equal_in(kept: np.ndarray) -> np.ndarray:
        return np.equal(*(side.keep_tokens(kept[side.ids]).hashes() for side in sides))

    source, output = (side.keep_tokens(is_word[side.ids]).bag(n_words) for side in sides)
    distinct = np.diff(source.indptr) + np.diff(output.indptr)
    overlap = 2 * source.multiply(output).sum(axis=1) / np.maximum(distinct, 1)
    filled = (pairs.source.lengths > 0) & (pairs.output.lengths > 0)
    rules = {
        "copy": pairs.source.hashes() == pairs.output.hashes(),
        "pivot_swap": filled & equal_in(is_word & ~is_pivot) & ~equal_in(is_word),
        "low_overlap": (overlap < LOW_OVERLAP) | _long_with_low_overlap(pairs),
    }
    kind = np.select(list(rules.values()), list(rules), "unparsed")
    return pd.DataFrame({"kind": kind, "overlap": overlap})


def _long_with_low_overlap(pairs: Pairs) -> np.ndarray:
    found = np.minimum(pairs.source.lengths, pairs.output.lengths) > PASSAGE_TOKENS
    for row in np.flatnonzero(found).tolist():
        a, b = (set(pairwise(side[row].tolist())) for side in (pairs.source, pairs.output))
        found[row] = 2 * len(a & b) < LONG_LOW_OVERLAP * (len(a) + len(b))
    return found


def with_trees(kinds: pd.DataFrame, trees: pd.DataFrame) -> pd.DataFrame:
    """`word_kinds` joined with `measure_trees`, which decides the kinds that were left open."""
    by_tree = np.where(trees["most_edits"] <= MAX_TREE_EDITS, "reworded", "restructured")
    return kinds.assign(kind=kinds["kind"].mask(kinds["kind"] == "unparsed", by_tree)).join(trees)


def with_kind_columns(kinds: pd.DataFrame, has_pivots: bool) -> pd.DataFrame:
    """`kinds` with a column for each of `KINDS` that these pairs can have, and `edited`."""
    absent = ["unparsed"] if "tree_distance" in kinds else ["reworded", "restructured"]
    absent += [] if has_pivots else ["pivot_swap"]
    names = [key.removeprefix("kind_") for key in KINDS]
    columns = {f"kind_{name}": kinds["kind"] == name for name in names if name not in absent}
    return kinds.assign(**columns, edited=kinds["kind"] != "copy")
