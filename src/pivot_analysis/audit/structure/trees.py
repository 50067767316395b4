"""Dependency trees, Zhang and Shasha's (1989) edit distance between them, and its noise."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import Levenshtein
import pandas as pd

from pivot_analysis.audit.structure.sample import Passage

TOP = -1


class Tree(NamedTuple):
    """An ordered tree in post-order: each node's label, and the position of its first leaf."""

    labels: tuple[str, ...]
    first_leaves: tuple[int, ...]


@dataclass(frozen=True)
class Parse:
    """A parsed text, with an entry for each token. A sentence's root has the head `TOP`."""

    words: tuple[str, ...]
    heads: tuple[int, ...]
    labels: tuple[str, ...]
    parts_of_speech: tuple[str, ...]
    tags: tuple[str, ...]
    """The language's own, finer parts of speech."""

    @cached_property
    def nodes(self) -> list[int]:
        """The positions of the tokens that have a letter or a digit."""
        return [i for i, word in enumerate(self.words) if any(map(str.isalnum, word))]

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The dependents of `TOP` and of each node. Those of punctuation move up to its head."""
        children: dict[int, list[int]] = {node: [] for node in (TOP, *self.nodes)}
        for node in self.nodes:
            head = self.heads[node]
            while head not in children:
                head = self.heads[head]
            children[head].append(node)
        return children

    @cached_property
    def tree(self) -> Tree:
        """The labels of the nodes, below one more node that joins the text's sentences."""
        labels: list[str] = []
        first_leaves: list[int] = []

        def visit(node: int) -> None:
            first = len(labels)
            for child in self.children[node]:
                visit(child)
            labels.append("" if node == TOP else self.labels[node])
            first_leaves.append(first)

        visit(TOP)
        return Tree(tuple(labels), tuple(first_leaves))


@lru_cache(maxsize=1 << 14)
def tree_edits(a: Tree, b: Tree) -> int:
    """The fewest insertions, deletions and changes of label that turn one tree into the other."""
    if a == b:
        return 0
    # Between subtrees. Where one is a leaf, this first value is final, which saves most work.
    below_a, below_b = (
        [labels[first : node + 1] for node, first in enumerate(first_leaves)]
        for labels, first_leaves in (a, b)
    )
    edits = [
        [len(y) - (x[0] in y) for y in below_b]
        if len(x) == 1
        else [len(x) - (y[0] in x) for y in below_b]
        for x in below_a
    ]
    roots_b = _key_roots(b)
    for root_a in _key_roots(a):
        for root_b in roots_b:
            _compare_forests(a, b, root_a, root_b, edits)
    return edits[-1][-1]


def _key_roots(tree: Tree) -> list[int]:
    """For each first leaf, the highest node that has it, unless that is the leaf itself."""
    highest = {first: node for node, first in enumerate(tree.first_leaves) if first != node}
    return sorted(highest.values())


def _compare_forests(a: Tree, b: Tree, root_a: int, root_b: int, edits: list[list[int]]) -> None:
    """Fill in `edits` for the subtrees that share their first leaves with two key roots."""
    start_a, start_b = a.first_leaves[root_a], b.first_leaves[root_b]
    columns = [(j, b.first_leaves[j] - start_b) for j in range(start_b, root_b + 1)]
    forests = [list(range(len(columns) + 1))]
    for i in range(start_a, root_a + 1):
        left_of_i, above, subtrees = a.first_leaves[i] - start_a, forests[-1], edits[i]
        row = [best := above[0] + 1]
        for k, (j, left_of_j) in enumerate(columns):
            # Insert or delete a node, or else match i with j. Here `min` would double the time.
            best = 1 + (best if best < above[k + 1] else above[k + 1])
            if left_of_i or left_of_j:
                if (matched := forests[left_of_i][left_of_j] + subtrees[j]) < best:
                    best = matched
            else:
                subtrees[j] = best = min(best, above[k] + (a.labels[i] != b.labels[j]))
            row.append(best)
        forests.append(row)


ParsedPair = list[tuple[Parse, Parse]]
"""The two sides of each passage of a pair."""


def measure_trees(pairs: Sequence[ParsedPair]) -> pd.DataFrame:
    """For each pair, its edits and its distances, which are edits over the larger side's words.

    `most_edits` is the largest number of tree edits in a passage that `_may_be_restructured`.
    """
    rows = []
    for pair in pairs:
        edits = [(tree_edits(a.tree, b.tree), _tag_edits(a, b)) for a, b in pair]
        size = max(1, *(sum(len(each.nodes) for each in side) for side in zip(*pair, strict=True)))
        in_trees, in_tags = map(sum, zip(*edits, strict=True))
        most = max(
            (tree_edits(a.tree, b.tree) for a, b in pair if _may_be_restructured(a, b)), default=0
        )
        rows.append((in_trees == 0, in_trees / size, in_tags / size, most))
    return pd.DataFrame(rows, columns=["same_tree", "tree_distance", "pos_distance", "most_edits"])


def _may_be_restructured(a: Parse, b: Parse) -> bool:
    """Not if the parts of speech are the same, or at most half the words were replaced in place.

    A word that fits its place badly gives the parser another tree, although nothing has moved.
    """
    old, new = ([each.words[i] for i in each.nodes] for each in (a, b))
    changed = [(x, y) for x, y in zip(old, new, strict=False) if x != y]
    moved = {x for x, _ in changed} & {y for _, y in changed}
    is_in_place = len(old) == len(new) >= 2 * len(changed) and not moved
    return not is_in_place and _tag_edits(a, b) > 0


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
