"""Files that releases wrote still open. `evaluator` is from 0.2.0, and the rest from 0.1.0.

The key and the model are opened by test_json.py. The formats that only the workflow reads have no
public reader, so this file alone imports internal names. Update the imports when modules move.
"""

import hashlib
import json

import pandas as pd
import pytest

from pivot_analysis import Evaluator, InputError, Lexicon, Rewriter
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.records import Edition, StopWords, load_system_info
from pivot_analysis.evaluation.aggregate.fitting import _SHIPPED, AggregateFit
from pivot_analysis.evaluation.identity import require_same
from pivot_analysis.evaluation.scorers.pretrained import ScoreCache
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
    assert sum("today's corrected aspects" in warning for warning in found["warnings"]) == 1


MINILM, OWN = "encoder-v1:53aa51172d14", "encoder-v1:0123456789ab"
JUDGE, GPT2 = "logistic-1+2grams-v1", "causal-lm-v1:e1ff18884359"
BLEND = "blend-v1+cross-encoder-v1:130e4eac1170+cross-encoder-v1:ec9c5b6a08b6"
RELEASED = {
    "local": [JUDGE, "idf-corpus-vectors-v1+chrf", "kneser-ney-3-v1"],
    "pretrained": [f"{JUDGE}+probe({MINILM})", f"{MINILM}-style", GPT2],
    "sentiment": [f"{JUDGE}+classifier-v1:7c3919835e44", f"{MINILM}-style", GPT2],
    "universal": [f"{JUDGE}+probe({MINILM}+surface-v1)", f"{BLEND}+{MINILM}", GPT2],
}


@pytest.mark.parametrize("stored", RELEASED)
@pytest.mark.parametrize("current", RELEASED)
def test_a_released_fit_opens_under_its_own_set_and_models_only(stored, current):
    def opens(parts):
        today = AggregateFit.load(_SHIPPED / f"{current}.json").recipe
        try:
            require_same(
                dict(zip(("style", "similarity", "fluency"), parts, strict=True)), today, ""
            )
        except InputError:
            return False
        return True

    assert opens(RELEASED[stored]) == (stored == current)
    style, similarity, fluency = RELEASED[stored]
    assert not opens([style, f"{similarity}+{OWN}", fluency])
    assert not opens([style, f"{similarity}+corpus-mask:e3b0c44298fc", fluency])


def test_evaluator(folder):
    found = Evaluator.load("stored/evaluator").evaluate({"good": "good.csv", "poor": "poor.csv"})
    scores = found.systems.loc[["good", "poor"], ["score", "sim"]].to_numpy().ravel()
    assert scores == pytest.approx([0.321633, 0.743344, 0.116951, 0.655625], rel=1e-4)
    assert sum("today's corrected aspects" in warning for warning in found.warnings) == 1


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


@pytest.mark.parametrize(
    "parts", [["classifier-v1:7c3919835e44", "chrf", "none"], RELEASED["pretrained"]]
)
def test_the_local_set_with_a_users_models_is_known_as_itself(parts):
    stored = dict(zip(("style", "similarity", "fluency"), parts, strict=True))
    require_same(stored, stored | {"scorers": "local"}, "")
    with pytest.raises(InputError):
        require_same(stored, stored | {"scorers": "universal"}, "")
