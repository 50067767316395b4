"""Outputs that a tokeniser has cut in other places than their sources."""

from itertools import pairwise

import Levenshtein

from pivot_analysis.corpus.tokenize import tokenize

#: Shorter runs of equal letters are chance.
_MIN_RUN = 3


def respaced(source: str, output: str) -> str:
    """The output with the source's spaces wherever their letters agree, if that saves edits.

    So `x - ray` for `x-ray` is no edit, and neither is `e mail` for `email`.
    """
    ours, theirs = output.lower().split(), source.lower().split()
    if not _is_cut(theirs, ours) and not _is_cut(ours, theirs):
        return output
    (letters, gaps), (wanted, wanted_gaps) = _letters(output), _letters(source)
    lowered = [[letter.lower() for letter in side] for side in (letters, wanted)]
    for here, there, size in Levenshtein.matching_blocks(Levenshtein.editops(*lowered), *lowered):
        if size >= _MIN_RUN:
            gaps[here + 1 : here + size] = wanted_gaps[there + 1 : there + size]
    spaced = "".join(" " * gap + letter for gap, letter in zip(gaps, letters, strict=True))
    before, after = (Levenshtein.distance(tokenize(source), tokenize(t)) for t in (output, spaced))
    return spaced if after < before else output


def _is_cut(whole: list[str], parts: list[str]) -> bool:
    """Whether a piece of one side starts with two pieces of the other."""
    pieces = {piece.rstrip(".,!?").lstrip('("') for piece in whole}
    starts = {piece[:end] for piece in pieces for end in range(2, min(len(piece), 40) + 1)}
    return any(first + second in starts for first, second in pairwise(parts))


def _letters(text: str) -> tuple[str, list[bool]]:
    """A text without white space, and for each letter whether there was some before it."""
    pieces = text.split()
    gaps = [i == 0 < n for n, piece in enumerate(pieces) for i in range(len(piece))]
    return "".join(pieces), gaps
