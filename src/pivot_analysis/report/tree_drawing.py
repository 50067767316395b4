"""A stored dependency tree as a drawing's coordinates, or in brackets."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

_LETTER, _GAP, _LEVEL, _MARGIN = 7, 12, 30, 14  # in pixels
_MAX_LETTERS = 20

Rows = Sequence[Sequence[Any]]
"""For each word: the word, the position of its head or -1, and its label."""


class Node(NamedTuple):
    """A label at `x` and `y`, above its word."""

    word: str
    label: str
    x: float
    y: float
    head: int


class Drawing(NamedTuple):
    """Nodes in sentence order, each one level below its head. The words are at the bottom."""

    nodes: list[Node]
    width: float
    height: float


def tree_drawings(trees: str) -> list[Drawing]:
    """The source's drawing and the output's, from an example's `trees`."""
    return [_drawing(rows) for rows in json.loads(trees or "[]")]


def _drawing(rows: Rows) -> Drawing:
    def depth(head: int) -> int:
        return 0 if head < 0 else 1 + depth(rows[head][1])

    nodes, left = [], 0
    for word, head, label in rows:
        shown = word if len(word) <= _MAX_LETTERS else word[: _MAX_LETTERS - 1] + "…"
        letters = sum(1 + (unicodedata.east_asian_width(each) == "W") for each in shown)
        width = _LETTER * max(letters, len(label)) + _GAP
        nodes.append(Node(shown, label, left + width / 2, _MARGIN + _LEVEL * depth(head), head))
        left += width
    return Drawing(nodes, left, max((node.y for node in nodes), default=0) + _LEVEL)


def bracketed(rows: Rows, head: int = -1) -> str:
    """The labels as in `ROOT(nsubj(det) acomp)`."""
    below = ((label, bracketed(rows, i)) for i, (_, own, label) in enumerate(rows) if own == head)
    return " ".join(f"{label}({inner})" if inner else label for label, inner in below)
