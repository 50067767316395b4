"""The measures of an audit. Those of edits are taken from the table of `Auditor.measure`."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from pivot_analysis.measures import Measure, by_key, ratio

MAX_DISTANCE = 6
WITH_CHANCE = ("modified", "pivot_share", "masked_distance", "distance_0")
"""The measures of edits that get a chance level."""


def _of_distance(
    key: str, label: str, definition: str, per_pair: Callable[[pd.DataFrame], Any]
) -> Measure:
    return Measure(key, label, definition, ".1%", column="distance", per_pair=per_pair)


def _at_distance(distance: int) -> Measure:
    return _of_distance(
        f"distance_{distance}",
        f"Distance {distance}",
        f"The share of pairs at a masked distance of {distance}.",
        lambda edits: (edits["distance"] == distance, 1),
    )


def _among(column: str, counted: str) -> Callable[[pd.DataFrame], Any]:
    """The terms of a column's mean over the pairs that are `counted`."""
    return lambda pairs: (pairs[column] * pairs[counted], pairs[counted])


def _kind(name: str, label: str, rule: str) -> Measure:
    return Measure(f"kind_{name}", label, rule, ".0%")


EDITS = by_key(
    Measure("copy_rate", "Copies", "The outputs that equal their source.", ".1%", column="copy"),
    Measure(
        "modified",
        "Modified words",
        "The words on one side only, halved, so that one swap counts as one.",
        ".2f",
        range="0 up",
    ),
    Measure(
        "pivot_share",
        "Pivot share",
        "The share of the modified words that are pivots. Read it against chance.",
        ".1%",
        needs="classes",
        column="modified",
        per_pair=lambda edits: (edits["modified_pivots"], edits["modified"]),
    ),
    Measure(
        "masked_distance",
        "Masked distance",
        "The edit distance that is left once words are masked: the modified ones under `paper`, "
        "and all pivots under `released`. It shows kept structure only if it is below chance.",
        ".2f",
        range="0 up",
        column="distance",
    ),
    _at_distance(0),
)
DETAILS = by_key(
    Measure(
        "sentence_length",
        "Sentence length",
        "The tokens of a source.",
        ".2f",
        range="",
        column="source_length",
    ),
    Measure(
        "empty_rate",
        "Empty outputs",
        "The outputs without a token.",
        ".1%",
        column="output_length",
        per_pair=lambda edits: (edits["output_length"] == 0, 1),
    ),
    Measure(
        "modified_share",
        "Modified words a token",
        "The modified words over the sources' length.",
        range="0 up",
        column="modified",
        per_pair=lambda edits: (edits["modified"], edits["source_length"]),
    ),
    Measure(
        "masked_distance_share",
        "Masked distance a token",
        "The masked distance over the sources' length.",
        range="0 up",
        column="distance",
        per_pair=lambda edits: (edits["distance"], edits["source_length"]),
    ),
    *map(_at_distance, range(1, MAX_DISTANCE + 1)),
    _of_distance(
        f"distance_over_{MAX_DISTANCE}",
        f"Distance over {MAX_DISTANCE}",
        f"The share of pairs at a masked distance over {MAX_DISTANCE}.",
        lambda edits: (edits["distance"] > MAX_DISTANCE, 1),
    ),
    _of_distance(
        "distance_0_without_copies",
        "Distance 0 without copies",
        "The share of the pairs other than copies that are at distance 0.",
        lambda edits: ((edits["distance"] == 0) & ~edits["copy"], ~edits["copy"]),
    ),
    _of_distance(
        "copies_in_distance_0",
        "Copies in distance 0",
        "The share of the pairs at distance 0 that are copies.",
        lambda edits: (edits["copy"], edits["distance"] == 0),
    ),
)
TREES = by_key(
    Measure(
        "tree_distance",
        "Tree distance",
        "The edits between two dependency trees of labels, over the size of the larger tree. "
        "Copies are left out.",
        ".2f",
        range="0 up",
        needs="a parser",
        per_pair=_among("tree_distance", "edited"),
    ),
    Measure(
        "same_tree",
        "Same tree",
        "The share of those pairs whose trees are equal.",
        ".1%",
        needs="a parser",
        per_pair=_among("same_tree", "edited"),
    ),
    Measure(
        "pos_distance",
        "Part-of-speech distance",
        "The edits between the two sequences of parts of speech, over the longer one.",
        ".2f",
        needs="a parser",
        per_pair=_among("pos_distance", "edited"),
    ),
)
HYBRIDS = by_key(
    Measure(
        "pivot_edits_suffice",
        "Pivot edits alone",
        "The successes that remain if only the removals and additions of pivots are made.",
        ".1%",
        needs="classes",
        per_pair=_among("pivot_edits_suffice", "success"),
    ),
    Measure(
        "other_edits_suffice",
        "Other edits alone",
        "The successes that remain if only the other edits are made.",
        ".1%",
        needs="classes",
        per_pair=_among("other_edits_suffice", "success"),
    ),
)
_WITH, _WITHOUT = (_among("success", group) for group in ("with_pivots", "without_pivots"))
DIFFICULTY = by_key(
    Measure(
        "success_with_pivots",
        "With strong pivots",
        "The successes among sources that hold a strong pivot of another class than the target. "
        "Only sources that the judge does not give the target count.",
        ".1%",
        needs="classes",
        column="with_pivots",
        per_pair=_WITH,
    ),
    Measure(
        "success_without_pivots",
        "Without strong pivots",
        "The successes among the other such sources, which need more than a swap of those words.",
        ".1%",
        needs="classes",
        column="without_pivots",
        per_pair=_WITHOUT,
    ),
    Measure(
        "difficulty_gap",
        "Gap",
        "Success with strong pivots minus success without them.",
        ".1%",
        range="-100 to 100%",
        needs="classes",
        column="with_pivots",
        per_pair=lambda pairs: (*_WITH(pairs), *_WITHOUT(pairs)),
        pool=lambda sums: ratio(sums) - ratio(sums[:, 2:]),
        gap_of=("success_with_pivots", "success_without_pivots"),
    ),
)
KINDS = by_key(
    _kind("copy", "Copy", "The output's tokens equal the source's."),
    _kind(
        "pivot_swap",
        "Pivot swap",
        "Apart from punctuation, only pivots were removed, added or moved.",
    ),
    _kind(
        "reworded",
        "Reworded",
        "The trees are at most one edit apart, the parts of speech are the same, or up to half the "
        "words were replaced in place.",
    ),
    _kind(
        "unparsed",
        "Reworded or restructured",
        "Other words or another structure. Only a parser can tell which.",
    ),
    _kind("restructured", "Restructured", "A parsed pair of no other kind."),
    _kind(
        "low_overlap",
        "Few shared words",
        "The two sides share under a quarter of their distinct words, or one is empty. Long "
        "texts also count if they share under 15% of their bigrams. A free paraphrase counts "
        "as unrelated text does.",
    ),
)
"""From the least change to the most."""

HEADLINE = by_key(
    TREES["tree_distance"], EDITS["modified"], EDITS["pivot_share"], HYBRIDS["pivot_edits_suffice"]
)
"""The measures that a summary shows after the kinds of pair."""

CONTROLS = {"_noise": "(word swap)", "_chance": "(chance)"}
"""The label of each control of a measure, by the suffix of its column."""
