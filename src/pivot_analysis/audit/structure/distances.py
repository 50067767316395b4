"""How far the parses of a source and its output lie apart, between two anchors."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import Levenshtein
import pandas as pd

from pivot_analysis.audit.structure.sample import Passage, passages
from pivot_analysis.audit.structure.trees import Parse, tree_edits

if TYPE_CHECKING:
    from pivot_analysis.audit.structure.parser import Parser

ParsedPair = list[tuple[Parse, Parse]]
"""The two sides of each passage of a pair."""


def split_pairs(parser: Parser, texts: pd.DataFrame) -> list[list[Passage]]:
    """The passages of each `source` and `output`."""
    sides = (map(parser.split, texts[side].tolist()) for side in ("source", "output"))
    return list(map(passages, *sides))


def parse_pairs(
    parser: Parser, pairs: Sequence[list[Passage]], progress: Callable[[str], None]
) -> list[ParsedPair]:
    """Parse both sides of every passage."""
    parses = parser.parse((side for pair in pairs for each in pair for side in each), progress)
    sides = zip(parses[::2], parses[1::2], strict=True)
    return [list(islice(sides, len(pair))) for pair in pairs]


def measure_trees(pairs: Sequence[ParsedPair]) -> pd.DataFrame:
    """For each pair, its edits and its distances, which are edits over the larger side's words.

    `most_edits` is the largest number of tree edits in a passage whose parts of speech changed.
    """
    rows = []
    for pair in pairs:
        edits = [(tree_edits(a.tree, b.tree), _tag_edits(a, b)) for a, b in pair]
        size = max(1, *(sum(len(each.nodes) for each in side) for side in zip(*pair, strict=True)))
        in_trees, in_tags = map(sum, zip(*edits, strict=True))
        most = max((tree for tree, tags in edits if tags), default=0)
        rows.append((in_trees == 0, in_trees / size, in_tags / size, most))
    return pd.DataFrame(rows, columns=["same_tree", "tree_distance", "pos_distance", "most_edits"])


def _tag_edits(a: Parse, b: Parse) -> int:
    return Levenshtein.distance(*([p.parts_of_speech[i] for i in p.nodes] for p in (a, b)))


class WordSwap:
    """Rewrites that keep the structure by construction, so any distance is the parser's noise.

    One pivot, or failing that any word, gives way to a word that has the same tag and label in
    one of the sources.
    """

    def __init__(self, sources: Sequence[Parse], pivots: Collection[str]) -> None:
        pools = defaultdict(set)
        for parse in sources:
            for i in parse.nodes:
                pools[parse.tags[i], parse.labels[i]].add(parse.words[i])
        self._pools = {key: sorted(words) for key, words in pools.items() if len(words) > 1}
        self._pivots = pivots

    def passage(self, parse: Parse) -> Passage:
        """A source and its rewrite, which is a copy if no word can be swapped."""
        draw = zlib.crc32(" ".join(parse.words).encode())
        free = [i for i in parse.nodes if (parse.tags[i], parse.labels[i]) in self._pools]
        words = list(parse.words)
        if places := [i for i in free if words[i] in self._pivots] or free:
            draw, place = divmod(draw, len(places))
            i = places[place]
            others = [w for w in self._pools[parse.tags[i], parse.labels[i]] if w != words[i]]
            words[i] = others[draw % len(others)]
        return parse.words, tuple(words)
