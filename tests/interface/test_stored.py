"""Files that release 0.1.0 wrote still open, and give the same results.

The key and the model are opened by test_json.py. The formats that only the workflow reads have no
public reader, so this file alone imports internal names. Update the imports when modules move.
"""

import hashlib
import json

import pandas as pd
import pytest

from pivot_analysis import Lexicon, Rewriter
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.records import Edition, StopWords, load_system_info
from pivot_analysis.evaluation.scorers.cache import ScoreCache
from pivot_analysis.storage import read_frame

SYSTEMS = "--train reviews.csv good=good.csv poor=poor.csv"


def test_lexicon(json_of):
    lexicon = Lexicon.load("stored/lexicon.json")
    assert list(lexicon.words("negative")) == ["soggy", "bland", "slow", "awful"]
    assert (lexicon.p0, lexicon.f0, lexicon.table["count"].sum()) == (0.7, 5, 354)
    found = json_of("audit good=good.csv --lexicon stored/lexicon.json")
    assert found["systems"]["good"]["pivot_share"] == pytest.approx(108 / 118)


@pytest.mark.parametrize("scorers", ["--scorers local", ""])
def test_fit(json_of, changes, scorers):
    found = json_of(f"evaluate {SYSTEMS} {scorers} --fit stored/fit.json")
    assert changes(found, "stored_fit") == []
    assert not any("new corpus" in warning for warning in found["warnings"])


def test_preferences(json_of, changes, folder):
    pd.read_csv("reviews.csv")[20:].to_csv("other.csv", index=False)
    found = json_of(
        "preferences fit answers.csv --key stored/key.json --train other.csv --scorers local "
        "--pool stored/preferences.json --out pooled"
    )
    assert changes(found, "stored_preferences") == []
    assert json.loads((folder / "pooled/fit.json").read_text())["preferences"] == 2 * 96


def test_model(folder, golden):
    model, expected = Rewriter.load("stored/model", "cpu"), golden("rewrite")["rewrites"]
    assert model.classes == ("negative", "positive")
    found = model.rewrite([row["source"] for row in expected], "positive")
    assert found == [row["output"] for row in expected]


def test_edition_record(folder):
    record = Edition.load("stored/edition.json")
    assert (record.dataset, record.edition) == ("reviews", "synthetic")
    digest = hashlib.sha256((folder / "reviews.csv").read_bytes()).hexdigest()
    assert record.available and [file["sha256"] for file in record.files] == [digest]


def test_systems_record(folder):
    systems = load_system_info("stored/systems.json")
    assert list(systems) == ["good", "poor", "PivotSwap"]
    assert (systems["good"].kind, systems["good"].pairs) == ("human", 60)
    assert (systems["poor"].role, systems["poor"].status) == ("CG", "ok")


def test_stop_word_record(folder):
    record = StopWords.load("stored/stop_words.json")
    assert {"the", "was"} <= set(record.words) and record.source == "project"


def test_encoded_corpus(folder):
    corpus = Corpus.load("stored/corpus")
    for name, rows in pd.read_csv("reviews.csv").groupby("split"):
        split = corpus.splits[name]
        labels = [corpus.classes[label] for label in split.labels]
        found = zip(corpus.decode(split.sentences), labels, strict=True)
        assert sorted(found) == sorted(zip(rows["text"], rows["label"], strict=True))


def test_parquet_table(folder):
    expected = pd.read_csv("good.csv")
    found = read_frame("stored/pairs.parquet").query("system == 'good'")[list(expected)]
    assert found.to_numpy().tolist() == expected.to_numpy().tolist()


def test_score_cache(folder):
    cache = ScoreCache(folder / "stored/cache", "lengths-v1")
    found = cache.fetch(["café", "the soup was awful"], lambda texts: pytest.fail("not cached"))
    assert [value.tolist() for value in found] == [[4, 0.5], [18, 0.5]]
