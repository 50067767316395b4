"""Two runs with one signature give one number."""

import pandas as pd
import pytest

from pivot_analysis import analyze_corpus, audit_systems

WORDS = {"neg": "bad", "pos": "good", "odd": "strange"}
TRAIN = pd.DataFrame(
    [(f"the {word} dish number {i}", label) for label, word in WORDS.items() for i in range(40)],
    columns=["text", "label"],
)
SYSTEMS = {"a": [(f"a bad meal {i}", f"a good meal {i}") for i in range(12)]}


def signature(train=TRAIN, systems=SYSTEMS, **options):
    return audit_systems(train, systems, **{"target": "pos", **options}).signature


@pytest.mark.parametrize(
    "change",
    [
        {"classes": ["neg", "pos"]},
        {"target": "odd"},
        {"stop_words": ["bad"]},
        {"settings": {"mask": "pivots"}},
        {"seed": 1},
        {"train": TRAIN[5:]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_what_changes_a_number_changes_the_signature(change):
    assert signature(**change) != signature()


def test_other_outputs_for_the_same_sources_keep_it():
    copies = {"b": [(source, source) for source, _ in SYSTEMS["a"]]}
    assert signature(systems=copies) == signature()


def test_a_lexicon_counts_by_its_content(tmp_path):
    for name, train in (("one", TRAIN), ("other", TRAIN.replace({"neg": "pos", "pos": "neg"}))):
        analyze_corpus(train, p0=0.7, f0=5).save(tmp_path / name)
    one, other = (signature(lexicon=tmp_path / name / "lexicon.json") for name in ("one", "other"))
    assert one != other


def test_an_analysis_names_its_classes():
    assert (
        analyze_corpus(TRAIN).signature != analyze_corpus(TRAIN, classes=["neg", "pos"]).signature
    )
