"""Success by difficulty and the surviving pivots, on systems whose behaviour is planted."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import analyze_corpus, audit_systems, stats

THINGS = [f"{kind}{i}" for kind in ("soup", "room") for i in range(20)]
# No word of "not very much" is a pivot, but a judge of bigrams can read it.
FRAMES = {"neg": ["awful", "rude", "not very much"], "pos": ["great", "kind", "very not much"]}
TRAIN = pd.DataFrame(
    [(f"the {t} was {f} .", label) for label in FRAMES for f in FRAMES[label] for t in THINGS],
    columns=["text", "label"],
)
EDITS = [
    *[("awful", "great")] * 15,
    *[("awful", "really great")] * 5,
    *[("rude", "rude")] * 6,
    *[("rude", "kind")] * 3,
    ("rude awful", "awful"),
    *[("not very much", "very not much")] * 2,
    *[("not very much", "not very much")] * 6,
    *[("very not much", "very not much")] * 2,  # The judge gives these sources the target.
]
PAIRS = [
    (f"my {thing} was {before} .", f"my {thing} was {after} .", "pos")
    for thing, (before, after) in zip(THINGS, EDITS, strict=True)
]


@pytest.fixture(scope="module")
def audit():
    return audit_systems(TRAIN, {"m": PAIRS, "copy": [(s, s, target) for s, _, target in PAIRS]})


def test_success_counts_only_sources_that_the_judge_has_right(audit):
    found = audit.to_dict()["systems"]["m"]
    assert found["success_with_pivots"] == 23 / 30
    assert found["success_without_pivots"] == 2 / 8
    assert (found["with_pivots_pairs"], found["without_pivots_pairs"]) == (30, 8)
    assert found["difficulty_gap"] == found["success_with_pivots"] - 2 / 8
    low, high = found["intervals"]["difficulty_gap"]
    assert -0.1 < low < found["difficulty_gap"] < high < 1
    assert audit.comparisons.set_index("metric")["p"]["success_with_pivots"] < 0.001


def test_survivors_are_counted_with_what_replaced_them(audit, tmp_path):
    assert audit.survivors.query("system == 'm'").drop(columns="system").to_numpy().tolist() == [
        ["rude", "neg", 10, 6, "kind; (deleted)"],
        ["awful", "neg", 21, 1, "great; really great"],
    ]
    audit.save(tmp_path)
    assert "m: 7 of 31 left" in (tmp_path / "audit.html").read_text()
    assert len(pd.read_csv(tmp_path / "survivors.csv")) == 4


def test_a_stored_lexicon_gives_the_same_survivors_and_a_failure_removes_none(audit, tmp_path):
    analyze_corpus(TRAIN, p0=0.6, f0=1).save(tmp_path)
    systems = {"m": [*PAIRS, ("the bill was awful .", "[ERROR]", "pos")]}
    found = audit_systems(None, systems, lexicon=tmp_path / "lexicon.json")
    pd.testing.assert_frame_equal(found.survivors, audit.survivors[:2])


def test_a_word_that_is_no_pivot_is_no_strong_pivot():
    train = pd.concat(
        [TRAIN, TRAIN[TRAIN["text"].str.contains("awful|great")].replace(r" \.", " !", regex=True)]
    )
    found = audit_systems(train, {"m": PAIRS}, p0=0.9, f0=60)
    assert found.survivors["word"].tolist() == ["awful"]


def test_the_interval_of_a_gap_holds_the_truth():
    rng, held = np.random.default_rng(0), []
    for easy, hard in rng.uniform([0.7, 0.1], [1, 0.9], (200, 2)):
        a, b = (
            stats.share_interval(rng.random(n) < p, np.ones(n)) for n, p in ((80, easy), (12, hard))
        )
        gap = stats.gap_interval(a, b)
        held.append(gap.low <= easy - hard <= gap.high)
    assert np.mean(held) >= 0.93


def test_among_three_classes_a_source_counts_only_in_its_stated_class():
    odd = pd.DataFrame({"text": [f"the {thing} was odd ." for thing in THINGS], "label": "odd"})
    rows = [(f"my {t} was {w} .", f"my {t} was great .") for t in THINGS for w in ("awful", "odd")]
    pairs = pd.DataFrame(rows, columns=["source", "output"]).assign(target="pos", stated="neg")
    pairs["output"] = pairs["output"].mask(pairs["source"].str.contains("odd"), pairs["source"])
    found = audit_systems(pd.concat([TRAIN, odd]), {"m": pairs}, source_class_column="stated")
    assert found.systems["success_with_pivots"]["m"] == 1
    assert found.survivors["word"].tolist() == ["awful"]
