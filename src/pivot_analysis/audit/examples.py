"""Example pairs for the figures and pages: a random draw, and the clearest of each kind."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd
from Levenshtein import distance

from pivot_analysis.audit.structure.trees import TOP, Parse, ParsedPair
from pivot_analysis.pivots.lexicon import Lexicon, pivot_marks

MASK_TOKEN = "[mask]"
PER_SYSTEM = 6
LEGIBLE_LENGTH = (5, 14)
PER_KIND, SHARED_SOURCES = 3, 3
MAX_DRAWN_WORDS = 30
COLUMNS = ["group", "system", "pair_kind", "source", "output", "tree_distance"]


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


def kind_examples(samples: Mapping[str, pd.DataFrame], lexicon: Lexicon) -> pd.DataFrame:
    """Examples from each system's sample, whose `group` is `clearest` or `same_source`.

    A restructured pair has `trees`: for each side, JSON rows of a word, its head and its label.
    """
    pairs = pd.concat(samples, names=["system", None]).reset_index(0).reset_index(drop=True)
    pairs = pairs.reindex(columns=pairs.columns.union(["tree_distance", "pos_distance", "parses"]))
    pairs["legible"] = pairs["source_length"].between(*LEGIBLE_LENGTH)
    pairs["legible"] &= pairs["output_length"].between(3, LEGIBLE_LENGTH[1] + 4)
    groups = {"clearest": _clearest(pairs), "same_source": _same_source(pairs)}
    chosen = pd.concat(groups, names=["group", None]).reset_index(0).reset_index(drop=True)
    drawn = zip(chosen["kind"], chosen["parses"], strict=True)
    return chosen.rename(columns={"kind": "pair_kind"})[COLUMNS].assign(
        source_marks=pivot_marks(chosen["source"], lexicon),
        output_marks=pivot_marks(chosen["output"], lexicon),
        trees=[_trees(parses) if kind == "restructured" else "" for kind, parses in drawn],
    )


def _clearest(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each kind, the successes that are most like its rule, from different systems."""
    overlap, tree = pairs["overlap"], pairs["tree_distance"].fillna(0)
    clarity = {
        "pivot_swap": overlap - tree - (pairs["source_length"] != pairs["output_length"]),
        "reworded": -overlap - 10 * tree,
        # The parts of speech must have moved too, which a slip of the parser rarely causes.
        "restructured": overlap * tree.clip(upper=pairs["pos_distance"].fillna(0)),
        "low_overlap": -overlap,
    }
    scores = sum((pairs["kind"] == kind) * score for kind, score in clarity.items())
    best = pairs.assign(clarity=scores)
    best = best.sort_values(["legible", "success", "clarity"], ascending=False)
    best = best.drop_duplicates(["kind", "source"])
    best["turn"] = best.groupby(["kind", "system"]).cumcount()
    best = best.sort_values(["legible", "success", "turn"], ascending=[False, False, True])
    return best.groupby("kind").head(PER_KIND)


def _same_source(pairs: pd.DataFrame) -> pd.DataFrame:
    """Sources whose outputs are of most kinds. Systems that are not shown yet come first."""
    left = pairs.drop_duplicates(["source", "target", "system"])
    left = left[left.duplicated(["source", "target"], keep=False)]
    left = left.assign(task=left.groupby(["source", "target"], sort=False).ngroup())
    chosen = left[:0]
    while len(left) and chosen["task"].nunique() < SHARED_SOURCES:
        tasks = left.assign(new=~left["system"].isin(chosen["system"])).groupby("task")
        merits = tasks.agg({"new": "sum", "legible": "any", "kind": "nunique"})
        is_best = left["task"] == merits.sort_values(list(merits), ascending=False).index[0]
        chosen, left = pd.concat([chosen, left[is_best]]), left[~is_best]
    return chosen


def _trees(pair: ParsedPair) -> str:
    """Empty for a pair that is too long to draw."""
    if len(pair) > 1 or max(len(side.nodes) for side in pair[0]) > MAX_DRAWN_WORDS:
        return ""
    return json.dumps(list(map(_rows, pair[0])), ensure_ascii=False)


def _rows(parse: Parse) -> list[tuple[str, int, str]]:
    position = {TOP: TOP} | {node: i for i, node in enumerate(parse.nodes)}
    heads = {node: head for head, nodes in parse.children.items() for node in nodes}
    return [(parse.words[i], position[heads[i]], parse.labels[i]) for i in parse.nodes]
