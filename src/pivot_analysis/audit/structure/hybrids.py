"""Which edits carry a transfer? Make only some of them, and ask the judge again."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import Levenshtein
import numpy as np
import pandas as pd

from pivot_analysis.audit.difficulty import difficulty_columns
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.measures import DIFFICULTY, HYBRIDS
from pivot_analysis.audit.summary import Measured
from pivot_analysis.classifiers.classes import capped
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.splits import split_folds
from pivot_analysis.pivots.lexicon import Lexicon

JUDGED_PAIRS = 2000
#: The audit's judge learns from about this many tokens, so its cost does not grow with the corpus.
JUDGE_TOKENS = 200_000
_MIN_SENTENCES = 2000

Classify = Callable[[Sequence[str]], np.ndarray]
"""From tokenised texts to a score for each text and class."""


class Step(NamedTuple):
    """A token of an aligned pair, which is in the source, in the output, or in both."""

    word: str
    in_source: bool
    in_output: bool


def align(source: Sequence[str], output: Sequence[str]) -> Iterator[Step]:
    """Both sides as one sequence. A replacement is two edits: a removal, then an addition."""
    for kind, i1, i2, j1, j2 in Levenshtein.opcodes(source, output):
        for old, new in zip_longest(source[i1:i2], output[j1:j2]):
            if old is not None:
                yield Step(old, True, kind == "equal")
            if new is not None and kind != "equal":
                yield Step(new, False, True)


def hybrids(
    source: str, output: str, pivots: Collection[str], rng: np.random.Generator
) -> list[str]:
    """The source with the pivot edits alone, with the others alone, and a control for each.

    The controls split the edits at random into two parts of the same sizes.
    """
    steps = list(align(source.split(), output.split()))
    edits = [i for i, step in enumerate(steps) if step.in_source != step.in_output]
    of_pivots = {i for i in edits if steps[i].word in pivots}
    drawn = set(rng.permutation(edits)[: len(of_pivots)].tolist())
    return [
        " ".join(s.word for i, s in enumerate(steps) if (s.in_output if i in made else s.in_source))
        for part in (of_pivots, drawn)
        for made in (part, set(edits) - part)
    ]


def judge_hybrids(
    pairs: Pairs, pivots: Collection[str], judge: Classify, seed: int, strong: Lexicon | None = None
) -> Measured:
    """The successes that each hybrid keeps and, given `strong` pivots, those by difficulty.

    A success is a pair whose output the judge gives the target class, and whose source it does not.
    """
    texts, n = pairs.texts(), len(pairs)
    sources, outputs = texts["source"].tolist(), texts["output"].tolist()
    chosen = judge(sources + outputs).argmax(axis=1).reshape(2, n)
    before, after = chosen == pairs.target
    success = after & ~before & (pairs.output.lengths > 0)
    rows = np.flatnonzero(success)
    kept = np.zeros((n, 4), bool)
    if len(rows):
        draws = np.unique(pairs.source_keys, return_inverse=True)[1]  # Repeated pairs draw alike.
        mixed = [
            text
            for i in rows
            for text in hybrids(sources[i], outputs[i], pivots, np.random.default_rng(draws[i]))
        ]
        verdicts = judge(mixed).argmax(axis=1).reshape(len(rows), -1)
        kept[rows] = verdicts == pairs.target[rows, None]
    columns = ["pivot_edits_suffice", "other_edits_suffice"]
    own, chance = (
        pd.DataFrame(half, columns=columns).assign(success=success) for half in np.hsplit(kept, 2)
    )
    if strong is not None:
        own = own.join(difficulty_columns(pairs, strong, chosen[0], after).drop(columns="success"))
    measured = Measured.of(pairs, own, HYBRIDS | DIFFICULTY, seed)
    measured.add_control("chance", chance, HYBRIDS, slice(None), seed)
    return measured


def successes(measured: Measured) -> np.ndarray:
    """For each pair of `judge_hybrids`, whether it is a success."""
    return measured.table["success"].to_numpy()


def quick_judge(corpus: Corpus) -> Judge:
    """An untuned judge from a sample of the training data, tested on sentences outside it."""
    train, test = corpus.train, corpus.test if len(corpus.test) else corpus.dev
    size = max(JUDGE_TOKENS * len(train) // max(len(train.sentences.ids), 1), _MIN_SENTENCES)
    train = capped(train, size, 0)
    if not len(test):
        held = split_folds(train, 10) == 9
        if len(np.unique(train.labels[~held])) == len(corpus.classes):
            train, test = train.take(~held), train.take(held)
    test = capped(test, size // 4, 0)
    test = test.take(~np.isin(test.hashes, train.hashes))
    return Judge.fit(replace(corpus, train=train, dev=Split.empty(), test=test))
