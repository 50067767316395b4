"""Which of a system's numbers rest on an instrument that has failed its self-test."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pivot_analysis.audit import self_tests
from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.measures import DIFFICULTY, HYBRIDS, TREES
from pivot_analysis.audit.structure.hybrids import JUDGED_PAIRS
from pivot_analysis.audit.structure.run import StructureAudit
from pivot_analysis.audit.structure.sample import sample_rows
from pivot_analysis.pivots.lexicon import Lexicon

_OF_JUDGE = (*HYBRIDS, *DIFFICULTY)
_OF_PIVOTS = ("pivot_share", "kind_pivot_swap", *_OF_JUDGE)


class Fault(NamedTuple):
    """What is withheld, in words and as a test of a measure's key, and why."""

    what: str
    covers: Callable[[str], bool]
    reason: str

    def __str__(self) -> str:
        return f"{self.what} withheld, because {self.reason}"


def find_faults(auditor: Auditor, pairs: Pairs, structure: StructureAudit | None) -> list[Fault]:
    """Try the pairing, the corpus, the pivots, the judge and the parser on one system's pairs."""
    if reason := self_tests.pairing_fault(pairs):
        return [Fault("every measure is", lambda _: True, reason)]
    sample = pairs.take(sample_rows(pairs, JUDGED_PAIRS))
    tasks = np.column_stack([sample.source_keys, sample.target.astype(np.uint64)])
    sample = sample.take(np.unique(tasks, axis=0, return_index=True)[1])
    sources = sample.texts()["source"].tolist()
    faults = list(_corpus_faults(auditor, sample, sources, structure))
    if structure and (parser := structure.options.parser):
        words = [word for source in dict.fromkeys(sources) for word in parser.split(source)]
        if reason := self_tests.parser_fault(parser.name, parser.common_words, words):
            faults.append(Fault("the trees are", lambda key: key.startswith(tuple(TREES)), reason))
    return faults


def _corpus_faults(
    auditor: Auditor, sample: Pairs, sources: list[str], structure: StructureAudit | None
) -> Iterator[Fault]:
    corpus, judge = auditor.corpus, structure.judge if structure else None
    masked = ("masked_distance", "distance_", "copies_in") * (auditor.protocol.mask != "modified")

    def of_pivots(key: str) -> bool:
        return key.startswith((*_OF_PIVOTS, *masked))

    def of_judge(key: str) -> bool:
        return key.startswith(_OF_JUDGE)

    def of_chance(key: str) -> bool:
        return key.endswith("_chance")

    if len(corpus.train):
        if reason := self_tests.vocabulary_fault(self_tests.Vocabulary.of(corpus, sources)):
            what = "the measures of pivots and the chance levels are"
            yield Fault(what, lambda key: of_pivots(key) or of_chance(key), reason)
            return
        if reason := self_tests.length_fault(auditor.by_chance(sample)):
            what = "the chance levels of words and structure are"
            yield Fault(what, lambda key: of_chance(key) and not key.startswith(_OF_PIVOTS), reason)
    if corpus.classes and (reason := _pivot_fault(auditor.lexicon, sources)):
        yield Fault("the measures of pivots are", of_pivots, reason)
    if judge and (reason := self_tests.judge_fault(judge.held_out, len(corpus.classes))):
        yield Fault("the successes and hybrids are", of_judge, reason)
    elif judge:
        chosen = judge.probabilities(sources).argmax(axis=1)
        if reason := self_tests.target_fault(chosen, sample.target):
            what = "the successes, hybrids and chance levels are"
            yield Fault(what, lambda key: of_judge(key) or of_chance(key), reason)


def _pivot_fault(lexicon: Lexicon, sources: list[str]) -> str | None:
    """A stored lexicon has no vocabulary to test, but it has a script."""
    if not len(lexicon.table):
        return "no word is a pivot. Lower --p0 and --f0."
    ours, theirs = (set(filter(str.isalpha, "".join(t))) for t in (lexicon.table["word"], sources))
    if ours and len(theirs) > 10 and ours.isdisjoint(theirs):
        return "the lexicon is in another script than the sources. Give one of their language."
    return None
