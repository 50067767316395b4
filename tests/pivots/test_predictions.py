"""`analyze --predictions`: a user's classifiers on each kind of example."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import InputError, analyze_corpus

WORDS = {
    "clear": "{0}",
    "no_pivots": "",
    "conflicting_pivots": "{0} {1}",
    "misleading_pivots": "{1}",
}
FIXED = {"p0": 0.7, "f0": 30}


@pytest.fixture
def data():
    """`lexical` is right on the clear examples alone, and `oracle` on all."""
    rng = np.random.default_rng(0)
    rows = []
    for i in range(1000):
        label, other = rng.permutation(["good", "bad"])
        kind = rng.choice(list(WORDS), p=[0.76, 0.08, 0.08, 0.08])
        text = f"n{i} it is {WORDS[kind].format(label, other)}"
        rows.append((text, label, kind, label if kind == "clear" else other, label.upper()))
    return pd.DataFrame(rows, columns=["text", "label", "planted", "lexical", "oracle"])


def test_each_kind_gets_its_accuracy_and_a_paired_test(data, pivots, tmp_path):
    data.to_csv(tmp_path / "data.csv", index=False)
    flags = [tmp_path / "data.csv", "--predictions", "lexical", "--predictions", "Oracle"]
    flags += ["--p0", 0.7, "--f0", 30]
    found = pivots("analyze", *flags, "--json").json
    for kind, size in data["planted"].value_counts().items():
        scores = found["predictions"]["lexical"][kind]
        assert (scores["rows"], scores["accuracy"]) == (size, kind == "clear")
        assert found["predictions"]["Oracle"][kind]["accuracy"] == 1
    tests = {each["kind"]: each for each in found["comparisons"]}
    assert tests["clear"]["p"] == 1 and tests["clear"]["low"] < 0 < tests["clear"]["high"]
    assert tests["no_pivots"]["difference"] == -1 and tests["no_pivots"]["p"] < 1e-6
    assert (
        "lexical minus Oracle"
        in pivots("analyze", *flags, "--out", tmp_path / "out", "--verbose").out
    )
    assert "lexical − Oracle" in (tmp_path / "out/report.html").read_text()


def test_order_and_repeats_change_no_interval(data):
    data["oracle"] = data["oracle"].where(data.index % 3 > 0, "bad")
    options = {"predictions": ["lexical", "oracle"], "p0": 0.7}
    once = analyze_corpus(data, f0=30, **options)
    twice = analyze_corpus(pd.concat([data, data]).sample(frac=1, random_state=0), f0=61, **options)
    for name in ("predictions", "comparisons"):
        pd.testing.assert_frame_equal(
            *(getattr(a, name).drop(columns="rows") for a in (once, twice))
        )


def test_only_the_users_held_out_rows_with_a_prediction_count(data):
    data["split"] = np.where(data.index < 800, "train", "test")
    data.loc[990:, "oracle"] = None
    found = analyze_corpus(data, predictions="oracle", **FIXED)
    assert found.to_dict()["predictions"]["oracle"]["all"]["rows"] == 190
    assert any("skipped 10 rows" in warning for warning in found.warnings)


def test_no_row_gets_its_kind_from_its_own_words(data):
    data["text"] = [f"n{i} u{i}" for i in data.index]
    found = analyze_corpus(data, predictions="oracle", p0=0.5, f0=0)
    assert found.pivot_count > 1000
    assert found.to_dict()["predictions"]["oracle"]["no_pivots"]["rows"] == 1000


@pytest.mark.parametrize("held_out", ["dev", "test"])
def test_nor_from_a_copy_of_it_in_train(data, held_out):
    data["text"] = [f"n{i} u{i}" for i in data.index]
    both = pd.concat([data.assign(split="train"), data[:200].assign(split=held_out)])
    found = analyze_corpus(both, predictions="oracle", p0=0.5, f0=0)
    assert found.to_dict()["predictions"]["oracle"]["no_pivots"]["rows"] == 200
    assert set(found.examples()["kind"]) == {"no_pivots"}


def test_a_class_that_was_left_out_is_a_wrong_answer(data):
    data.loc[:9, "label"] = "mixed"
    data.loc[:108, "oracle"] = "mixed"
    found = analyze_corpus(data, predictions="oracle", classes=["good", "bad"], **FIXED)
    assert found.to_dict()["predictions"]["oracle"]["all"]["accuracy"] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("column", "message"),
    [("absent", "'lexical'"), ("label", "--label-column"), ("coded", "'0'"), ("blank", "no row")],
)
def test_a_column_that_holds_no_predictions_is_refused(data, column, message):
    with pytest.raises(InputError, match=message):
        analyze_corpus(data.assign(coded=data.index % 2, blank=""), predictions=column)


def test_copies_with_other_predictions_give_one_interval_in_any_order(data):
    rows = pd.concat([data, data[:200].assign(lexical="good")], ignore_index=True)
    first, second = (
        analyze_corpus(each, predictions=["lexical"], **FIXED).predictions
        for each in (rows, rows[::-1])
    )
    pd.testing.assert_frame_equal(first, second)
