"""What is parsed or judged of a system's pairs: a sample, with long pairs cut into passages."""

from collections.abc import Iterator, Sequence

import numpy as np

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.structure.hybrids import align

#: A longer source counts as one pair for each of this many tokens.
PASSAGE_TOKENS = 50
_SENTENCE_ENDS = frozenset(".!?。؟।")

Passage = tuple[tuple[str, ...], tuple[str, ...]]


def sample_rows(pairs: Pairs, size: int) -> np.ndarray:
    """The `first_rows` of some pairs, as far as their passages number at most `size`."""
    rows = pairs.first_rows(size)
    return rows[: rows_within_budget(pairs.source.lengths[rows], size)]


def rows_within_budget(lengths: np.ndarray, size: int) -> int:
    """How many of the first sources make up a sample of `size`. It is at least one."""
    passages = np.maximum(-(-lengths // PASSAGE_TOKENS), 1)
    return max(1, int(np.searchsorted(np.cumsum(passages), size, "right")))


def passages(source: Sequence[str], output: Sequence[str]) -> list[Passage]:
    """The pair itself if it is short, or else parts of at most `PASSAGE_TOKENS` a side.

    A cut follows the last sentence end that both sides share, if there is one.
    """
    if max(len(source), len(output)) <= PASSAGE_TOKENS:
        return [(tuple(source), tuple(output))]
    return list(_cut(source, output))


def _cut(source: Sequence[str], output: Sequence[str]) -> Iterator[Passage]:
    start = here = (0, 0)
    # Places to cut, from the worst to the best: anywhere, after a shared word, after a sentence.
    places = [start] * 3
    for word, in_source, in_output in align(source, output):
        here = (here[0] + in_source, here[1] + in_output)
        if max(here[0] - start[0], here[1] - start[1]) > PASSAGE_TOKENS:
            end = next(place for place in reversed(places) if place > start)
            yield tuple(source[start[0] : end[0]]), tuple(output[start[1] : end[1]])
            start = end
        shared = in_source and in_output
        places[shared + (shared and word in _SENTENCE_ENDS)] = here
    yield tuple(source[start[0] :]), tuple(output[start[1] :])
