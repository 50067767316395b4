"""The kind of each pair: the first rule of `KINDS` that it meets."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.structure.sample import PASSAGE_TOKENS
from pivot_analysis.stats import Ratio

UNRELATED_BELOW = 0.25
#: Any two long texts share their function words, so they are also compared by pairs of words.
LONG_UNRELATED_BELOW = 0.15
#: One word more or less, such as "not", is no change of structure.
MAX_TREE_EDITS = 1
KINDS = {
    "copy": "The output's tokens equal the source's.",
    "pivot_swap": "Apart from punctuation, only pivots were removed, added or moved.",
    "unrelated": "The two sides share under a quarter of their distinct words, or one is empty. "
    "Long texts also count if they share under 15% of their bigrams.",
    "reworded": "The trees are at most one edit apart, or the parts of speech are the same.",
    "restructured": "Any other pair that was parsed.",
    "unparsed": "Other words or another structure. Only a parser can tell which.",
}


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
        "unrelated": (overlap < UNRELATED_BELOW) | _long_and_unrelated(pairs),
    }
    kind = np.select(list(rules.values()), list(rules), "unparsed")
    return pd.DataFrame({"kind": kind, "overlap": overlap})


def _long_and_unrelated(pairs: Pairs) -> np.ndarray:
    found = np.minimum(pairs.source.lengths, pairs.output.lengths) > PASSAGE_TOKENS
    for row in np.flatnonzero(found).tolist():
        a, b = (set(pairwise(side[row].tolist())) for side in (pairs.source, pairs.output))
        found[row] = 2 * len(a & b) < LONG_UNRELATED_BELOW * (len(a) + len(b))
    return found


def with_trees(kinds: pd.DataFrame, trees: pd.DataFrame) -> pd.DataFrame:
    """`word_kinds` joined with `measure_trees`, which decides the kinds that were left open."""
    by_tree = np.where(trees["most_edits"] <= MAX_TREE_EDITS, "reworded", "restructured")
    return kinds.assign(kind=kinds["kind"].mask(kinds["kind"] == "unparsed", by_tree)).join(trees)


def kind_ratios(kinds: pd.DataFrame) -> dict[str, Ratio]:
    """The share of each kind, as `kind_<name>`, without those that these pairs cannot have."""
    absent = ["unparsed"] if "tree_distance" in kinds else ["reworded", "restructured"]
    found, each = kinds["kind"].to_numpy(str), np.ones(len(kinds))
    return {f"kind_{name}": (found == name, each) for name in KINDS if name not in absent}
