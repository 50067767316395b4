"""Cutting a long pair into aligned passages, so that its cost grows only with its length."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pivot_analysis.audit.structure.hybrids import align
from pivot_analysis.audit.structure.sample import PASSAGE_TOKENS

#: Of a longer pair, only this many passages are compared.
MAX_PASSAGES = 40
_SENTENCE_ENDS = frozenset(".!?。؟।")

Passage = tuple[tuple[str, ...], tuple[str, ...]]


def passages(source: Sequence[str], output: Sequence[str]) -> list[Passage]:
    """The pair itself if it is short, or else parts of at most `PASSAGE_TOKENS` a side.

    A cut follows the last sentence end that both sides share, if there is one.
    """
    if max(len(source), len(output)) <= PASSAGE_TOKENS:
        return [(tuple(source), tuple(output))]
    return list(islice(_cut(source, output), MAX_PASSAGES))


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
