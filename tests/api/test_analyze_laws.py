"""What must change nothing in `analyze`, and what it withholds."""

import string

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import PivotClassifier, analyze_corpus
from pivot_analysis.corpus.splits import split_folds
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions

CYRILLIC = "абвгдежзиклмнопрстуфхцчшщэ"
#: The lengths of words and of sentences. Where they are fixed, only use tells words apart.
SHAPES = {"varied": ((2, 9), (1, 12)), "fixed": ((4, 5), (5, 6)), "short": ((3, 5), (2, 4))}


def corpus(seed, shape="varied", rows=500, signal=1.0):
    rng = np.random.default_rng(seed)
    letters, tokens = SHAPES[shape]
    alphabet = list(string.ascii_lowercase)
    words = ["".join(rng.choice(alphabet, rng.integers(*letters))) for _ in range(300)]
    chances = np.exp(signal * rng.normal(size=(3, len(words)))) / np.arange(2, len(words) + 2)
    chances /= chances.sum(axis=1, keepdims=True)
    labels = rng.integers(2 + seed % 2, size=rows)
    texts = [" ".join(rng.choice(words, rng.integers(*tokens), p=chances[y])) for y in labels]
    return pd.DataFrame({"text": texts, "label": labels})


@pytest.fixture(params=[(0, "varied"), (1, "varied"), (2, "fixed"), (3, "short")], ids=str)
def frame(request):
    return corpus(*request.param)


def numbers(data, spelling=None, **options):
    found = analyze_corpus(data, **options)
    pivots = found.pivots.assign(word=found.pivots["word"].str.translate(spelling or {}))
    tables = [found.accuracy, found.histogram, found.grid, found.sizes]
    tables.append(pivots.sort_values(["class", "word"], ignore_index=True))
    tables.append(found.examples().groupby(["split", "label"])["kind"].value_counts().sort_index())
    return [table.round(9).to_csv() for table in tables] + [found.signature] * (spelling is None)


@pytest.mark.parametrize("options", [{}, {"ngrams": 2, "balance": "down"}], ids=str)
def test_the_order_of_rows_changes_nothing(frame, options):
    shuffled = frame.sample(frac=1, random_state=0, ignore_index=True)
    assert numbers(shuffled, **options) == numbers(frame, **options)


def test_the_order_of_rows_changes_no_example():
    rows = corpus(0)
    first, second = (analyze_corpus(each).examples() for each in (rows, rows[::-1]))
    columns = ["split", "kind", "pivots"]
    pd.testing.assert_frame_equal(first[columns], second[columns].sort_index())


def test_the_order_of_files_changes_nothing(frame, tmp_path):
    files = [tmp_path / f"{name}.csv" for name in "abc"]
    for i, file in enumerate(files):
        frame[i::3].to_csv(file, index=False)
    assert numbers(files) == numbers(files[::-1]) == numbers(frame)


def test_the_seed_changes_nothing(frame):
    assert numbers(frame, {}, seed=7) == numbers(frame, {})


def test_case_and_spacing_change_nothing(frame):
    plain = frame.assign(text=frame["text"] + " , is n't it ?")
    written = frame.assign(text=frame["text"].str.title().str.replace(" ", "  ") + ", ISN'T it?")
    assert numbers(written) == numbers(plain)


def test_another_alphabet_changes_nothing(frame):
    letters = "".join(np.random.default_rng(0).permutation(list(CYRILLIC)))
    spelling = str.maketrans(string.ascii_lowercase, letters)
    other = frame.assign(text=frame["text"].str.translate(spelling))
    assert numbers(other, {}) == numbers(frame, spelling)


def test_the_classifier_ignores_order_and_seed(frame):
    first = PivotClassifier().fit(frame["text"], frame["label"])
    second = PivotClassifier(seed=1).fit(frame["text"][::-1], frame["label"][::-1])
    pd.testing.assert_frame_equal(first.pivots_, second.pivots_)


def test_repeating_every_row_narrows_no_interval(frame):
    once = analyze_corpus(frame, p0=0.6, f0=1)
    thrice = analyze_corpus(pd.concat([frame] * 3), p0=0.6, f0=3)
    assert thrice.sizes.equals(3 * once.sizes)
    for table in ("accuracy", "histogram", "pivots"):
        bounds = [getattr(each, table)[["low", "high"]] for each in (once, thrice)]
        pd.testing.assert_frame_equal(*bounds)


@pytest.mark.parametrize("kind", ["clear", "misleading_pivots", "conflicting_pivots"])
def test_repeating_some_test_rows_narrows_no_interval(kind):
    rows = analyze_corpus(corpus(0)).examples()[["text", "label", "split", "kind"]]
    again = rows[(rows["split"] == "test") & (rows["kind"] == kind)]
    once, often = (
        analyze_corpus(pd.concat([rows, *[again] * n])).accuracy.loc["test"] for n in (0, 9)
    )
    assert often["rows"] > once["rows"]
    assert often["high"] - often["low"] >= once["high"] - once["low"] - 1e-9


def test_a_tie_counts_as_half():
    texts = ["good a", "good b", "bad a", "bad b", "good c", "so so", "bad c", "bad d"]
    data = {"text": texts, "label": list("ppnnppnn"), "split": ["train"] * 4 + ["test"] * 4}
    data = pd.concat([pd.DataFrame(data), pd.DataFrame(data)[:4].assign(split="dev")])
    assert analyze_corpus(data, p0=0.7, f0=1).accuracy["accuracy"]["test"] == 0.875


def test_the_sides_of_a_row_share_a_split_and_a_fold(frame):
    pairs = pd.DataFrame({"rude": frame["text"] + " idiot", "mild": frame["text"] + " friend"})
    loaded = load_corpus(pairs, CorpusOptions(class_columns=["rude", "mild"]))
    assert np.array_equal(*np.split(loaded.parts, 2)) and set(loaded.parts) == {0, 1, 2}
    assert np.array_equal(*np.split(split_folds(loaded.corpus.train, 5), 2))


def test_holding_out_sources_moves_no_other_row(frame, tmp_path):
    whole = load_corpus(frame).corpus
    whole.save(tmp_path / "corpus")
    rest, _ = whole.load(tmp_path / "corpus").hold_out(list(frame["text"][:30]))
    before, after = (
        set(zip(each.decode(each.train.sentences), split_folds(each.train, 5), strict=True))
        for each in (whole, rest)
    )
    assert after < before


def test_random_labels_stay_at_the_shuffled_level():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.zipf(1.2, 12) % 20_000) for _ in range(4000)]
    top = analyze_corpus(texts, rng.integers(2, size=len(texts))).histogram.query("bin == 0.9")
    assert top["recall"].min() > 0.2
    assert top["shuffled"].to_numpy() == pytest.approx(top["recall"].to_numpy(), abs=0.06)


UNMEASURABLE = {
    "distinct sentences": {"text": ["good day", "bad day"] * 40, "label": ["p", "n"] * 40},
    "spaces": {
        "text": ["อาหารอร่อยมากเลยนะ" + "ก" * i for i in range(80)],
        "label": ["p", "n"] * 40,
    },
    "one class": corpus(0).assign(
        split=lambda f: np.where(f.index % 5 + f["label"], "train", "test")
    ),
}


@pytest.mark.parametrize("reason", UNMEASURABLE)
def test_an_accuracy_that_would_be_wrong_is_withheld(reason, pivots, tmp_path):
    pd.DataFrame(UNMEASURABLE[reason]).to_csv(tmp_path / "data.csv", index=False)
    found = pivots("analyze", tmp_path / "data.csv", "--json").json
    assert found["accuracy"]["test"] is None and found["accuracy"]["test_interval"] == [None, None]
    assert any("withheld" in warning and reason in warning for warning in found["warnings"])
    printed = pivots("analyze", tmp_path / "data.csv", "--out", tmp_path / "out").out
    assert "accuracy – (withheld" in printed
    assert "nan%" not in printed + (tmp_path / "out/report.html").read_text()
