"""An instrument that cannot read the run's data is withheld, and only on evidence."""

import numpy as np
import pytest

from pivot_analysis.audit.self_tests import Vocabulary, judge_fault
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.stats import Estimate

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("bdfgklmprstvaeiou"), 5)) for _ in range(100)]
GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωϝχυζ")


def sentences(n, marker):
    return [" ".join(["the", *RANDOM.choice(WORDS, 4), "was", marker, "."]) for _ in range(n)]


TEXTS, LABELS = sentences(100, "awful") + sentences(100, "great"), ["neg"] * 100 + ["pos"] * 100
SOURCES = sentences(40, "awful")


@pytest.mark.parametrize(
    ("accuracy", "n_classes", "fails"),
    [
        (Estimate(0.52, 0.45, 0.59), 2, True),
        (Estimate(0.52, 0.45, 0.59), 3, False),
        (Estimate(0.6, 0.55, 0.65), 2, False),
        (Estimate(0.75, 0.3, 0.99), 2, False),
        (Estimate(np.nan, np.nan, np.nan), 2, False),
    ],
)
def test_a_judge_must_beat_chance_where_that_can_be_told(accuracy, n_classes, fails):
    assert (judge_fault(accuracy, n_classes) is not None) == fails


@pytest.mark.parametrize(
    ("n", "foreign", "fails"), [(40, 0, 0), (40, 2, 0), (40, 15, 1), (1, 1, 0)]
)
def test_a_judge_must_know_the_sources_words(n, foreign, fails):
    corpus = Corpus.from_texts({"train": (TEXTS, LABELS)})
    sources = [text.translate(GREEK) for text in SOURCES[:foreign]] + SOURCES[foreign:n]
    assert (judge_fault(vocabulary=Vocabulary.of(corpus, sources * 5)) is not None) == fails


@pytest.mark.parametrize(
    ("targets", "in_target", "fails"),
    [
        ([1] * 40, [38], True),
        ([1] * 40, [28], False),
        ([1] * 4, [4], False),
        ([0] * 300 + [1] * 300, [200, 200], True),
        ([0] * 300 + [1] * 300, [240, 60], False),
        ([-1] * 40, [40], False),
    ],
)
def test_the_sources_must_not_be_in_their_target_class(targets, in_target, fails):
    targets = np.array(targets)
    size = len(targets) // len(in_target)
    hits = np.concatenate([np.arange(size) < count for count in in_target])
    chosen = np.where(hits, targets, 1 - targets)
    assert (judge_fault(chosen=chosen, targets=targets) is not None) == fails
