"""An instrument that cannot read the run's data is withheld, and only on evidence."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import analyze_corpus, audit_systems
from pivot_analysis.audit.withholding import judge_fault, target_fault, vocabulary_fault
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
    assert (vocabulary_fault(corpus, sources * 5) is not None) == fails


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
    assert (target_fault(chosen, targets) is not None) == fails


@pytest.mark.parametrize(("n", "most", "fails"), [(40, 1, 0), (40, 0.6, 1), (9, 0.6, 0)])
def test_a_lower_share_in_the_target_class_can_be_asked_for(n, most, fails):
    chosen = (np.arange(n) < 0.7 * n).astype(int)
    assert (target_fault(chosen, np.ones(n, int), most) is not None) == fails


TRAIN = pd.DataFrame({"text": TEXTS, "label": LABELS})
PAIRS = pd.DataFrame(
    {"source": SOURCES, "output": [s.replace("awful", "great") for s in SOURCES], "target": "pos"}
)
MAIN = ["modified", "modified_chance", "pivot_share", "pivot_share_chance", "pivot_edits_suffice"]
IN_GREEK = PAIRS.assign(**{side: PAIRS[side].str.translate(GREEK) for side in ("source", "output")})


@pytest.mark.parametrize(
    ("pairs", "kept", "reason"),
    [
        (IN_GREEK, ["modified"], "language and script"),
        (PAIRS.assign(target="neg"), ["modified", "pivot_share"], "may be swapped"),
        (PAIRS.assign(output=np.roll(PAIRS["output"], 1)), [], "misaligned"),
        (PAIRS.assign(output=[*PAIRS["output"][:30], *PAIRS["output"][:29:-1]]), [], "misaligned"),
        (
            PAIRS.assign(
                **{s: PAIRS[s] + " " + PAIRS[s][::-1].array for s in ("source", "output")}
            ),
            ["modified", *MAIN[2:]],
            "texts of that length",
        ),
    ],
)
def test_an_audit_withholds_what_rests_on_a_fault_and_goes_on(pairs, kept, reason, tmp_path):
    audit = audit_systems(TRAIN, {"faulty": pairs, "sound": PAIRS}, p0=0.9, f0=10)
    result = audit.to_dict()
    faulty, sound = result["systems"].values()
    assert [key for key in MAIN if faulty[key] is not None] == kept
    assert [sound[key] for key in MAIN[::2]] == [1, 1, 1]
    assert any(w.startswith("faulty:") and "withheld" in w and reason in w for w in audit.warnings)
    assert all(faulty[f"{key}_chance"] is not None for key in faulty["p_chance"])
    assert all(faulty[row["metric"]] is not None for row in result["comparisons"])
    audit.save(tmp_path)
    assert "Some numbers are withheld" in (tmp_path / "audit.html").read_text()


def test_a_judge_at_chance_gives_no_hybrids(pivots, tmp_path):
    TRAIN.assign(text=sentences(200, "awful"), split=["train", "test"] * 100).to_csv(
        tmp_path / "t.csv"
    )
    PAIRS.to_csv(tmp_path / "m.csv")
    arguments = ["audit", "--train", tmp_path / "t.csv", tmp_path / "m.csv"]
    found = pivots(*arguments, "--json").json["systems"]["m"]
    assert (found["pivot_edits_suffice"], found["successes"], found["modified"]) == (None, None, 1)
    done = pivots(*arguments)
    assert "does not beat chance" in done.err and "Pivot edits alone" in done.out


def test_a_lexicon_in_another_script_gives_no_pivot_share(tmp_path):
    analyze_corpus(TRAIN, p0=0.9, f0=10).save(tmp_path)
    audit = audit_systems(None, {"a": IN_GREEK, "b": PAIRS}, lexicon=tmp_path / "lexicon.json")
    assert audit.systems["pivot_share"].fillna(-1).tolist() == [-1, 1]
