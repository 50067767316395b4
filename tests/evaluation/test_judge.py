"""The user's classifier as the judge, and declared corpora. The networks are tiny and random."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from pivot_analysis import InputError, evaluate_systems
from pivot_analysis.evaluation.result import COPY

pytestmark = pytest.mark.usefixtures("untested")


@pytest.fixture(scope="module")
def pairs(generated):
    return pd.read_csv(generated.human)[::4].reset_index(drop=True)


def by_length(texts):
    return ["positive" if len(text) % 2 else "negative" for text in texts]


def verdicts(train, pairs, judge, **options):
    found = evaluate_systems(train, {"x": pairs}, scorers="local", style_model=judge, **options)
    return found, found.sentences["acc"].tolist()


@pytest.mark.parametrize("trained", [True, False])
def test_a_function_sets_the_accuracy(generated, pairs, trained):
    found, right = verdicts(generated.train if trained else None, pairs, by_length)
    assert right == (pairs["target"] == by_length(pairs["output"])).tolist()
    about = found.scorers
    assert about["judge"] == "by_length" and about["score"] == ("f" if trained else None)
    assert about["judge_interval"][0] < about["judge_accuracy"] < about["judge_interval"][1]
    if not trained:
        assert about["judge_accuracy"] == pytest.approx(
            1 - found.systems.loc[COPY, "acc"], abs=0.05
        )
        assert about["judge_sentences"] == pairs["source"].nunique()
        assert any("cannot measure fluency" in warning for warning in found.warnings)


def test_every_form_of_answer_gives_the_same_verdicts(pairs):
    def rows(texts):
        return np.array([[0.2, 0.8] if len(text) % 2 else [0.7, 0.3] for text in texts])

    names = ["negative", "positive"]
    forms = [
        (rows, {"classes": names}),
        (lambda texts: rows(texts)[:, ::-1], {"style_labels": {1: "negative", 0: "positive"}}),
        (lambda texts: rows(texts).argmax(axis=1), {"classes": names}),
        (lambda texts: pd.DataFrame(rows(texts), columns=["NEG", "POS"]), {"classes": names}),
        (lambda texts: [{"label": label, "score": 0.9} for label in by_length(texts)], {}),
        (lambda texts: [dict(zip(names, row, strict=True)) for row in rows(texts)], {}),
    ]
    expected = verdicts(None, pairs, by_length)[1]
    assert all(verdicts(None, pairs, judge, **more)[1] == expected for judge, more in forms)


def test_the_probabilities_of_scikit_learn_keep_their_classes(pairs):
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(
        pairs["output"], pairs["target"]
    )
    _, right = verdicts(None, pairs, model.predict_proba, classes=["positive", "negative"])
    assert right == (model.predict(pairs["output"]) == pairs["target"]).tolist()


def test_a_label_of_no_class_is_a_miss(pairs):
    def three(texts):
        return [("negative", "positive", "neutral")[len(text) % 3] for text in texts]

    found, right = verdicts(None, pairs, three, classes=["negative", "positive"])
    assert right == (pairs["target"] == three(pairs["output"])).tolist()
    assert any("'neutral' is no class" in warning for warning in found.warnings)


def test_a_target_is_not_guessed_among_three_labels(pairs):
    def three(texts):
        return [["negative", "neutral", "positive"][i % 3] for i in range(len(texts))]

    with pytest.raises(InputError, match="no target is given"):
        verdicts(None, pairs[["source", "output"]], three)


@pytest.mark.parametrize(
    ("judge", "message"),
    [
        (lambda texts: [0.3] * len(texts), "does not say which class"),
        (lambda texts: [[2.0, -1.0]] * len(texts), "softmax"),
        (lambda texts: [[float("nan"), 0.5]] * len(texts), "NaN"),
        (lambda texts: ["positive"], "1 answer for"),
        (lambda texts: ["LABEL_1"] * len(texts), "--style-labels"),
    ],
)
def test_an_unusable_judge_is_explained(pairs, judge, message):
    with pytest.raises(InputError, match=message):
        verdicts(None, pairs, judge, classes=["negative", "positive"])


def test_a_model_reads_the_text_as_written_and_its_labels_are_mapped(
    pivots, pairs, tiny_models, generated, tmp_path
):
    import transformers

    pairs = pairs.assign(output=pairs["output"].str.title())
    pairs.to_csv(tmp_path / "x.csv", index=False)
    answers = transformers.pipeline(
        "text-classification", str(tiny_models.classifier), device="cpu"
    )
    said = [
        {"LABEL_0": "positive"}.get(a["label"], "negative") for a in answers(list(pairs["output"]))
    ]
    assert len(set(said)) == 2
    command = ["evaluate", tmp_path / "x.csv", "--scorers", "local", "--style-model"]
    command += [tiny_models.classifier, "--json"]
    labels = ["--style-labels", "LABEL_0=positive,LABEL_1=negative"]
    for train in ([], ["--train", generated.train]):
        found = pivots(*command, *labels, *train).json
        assert found["systems"]["x"]["acc"] == (pairs["target"] == said).mean()
    refused = pivots(*command, "--train", generated.train)
    assert refused.status == 2 and "--style-labels LABEL=CLASS" in refused.err


def test_a_declared_corpus_is_named(pivots, mirror, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = pd.DataFrame({"source": ["lol u r so wrong!!"], "output": ["That view is mistaken."]})
    pairs.to_csv("x.csv", index=False)
    command = [
        "evaluate",
        "x.csv",
        "--train",
        "formality",
        "--target",
        "formal",
        "--scorers",
        "local",
    ]
    missing = pivots(*command)
    assert missing.status != 0 and "PIVOT_MIRROR" in missing.err
    monkeypatch.setenv("PIVOT_MIRROR", str(mirror))
    done = pivots(*command)
    assert "Pavlick and Tetreault" in done.err and " held-out sentences" in done.out
    assert [path.name for path in tmp_path.iterdir()] == ["x.csv"]
