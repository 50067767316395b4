import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from pivot_analysis.classifiers import judge as module
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus


@pytest.mark.parametrize("classes", [("a", "b"), ("c", "a", "b")])
def test_weights_are_those_of_scikit_learn(planted, classes):
    corpus = planted(classes, (400, 100, 200)[: len(classes)], noise=0.3, held_out=0)
    judge = Judge.fit(corpus)
    features = module._features(judge.index, corpus.train.sentences)
    oracle = LogisticRegression(class_weight="balanced", fit_intercept=False)
    expected = oracle.fit(features, corpus.train.labels).predict_proba(features)
    found = judge.probabilities(corpus.decode(corpus.train.sentences))
    np.testing.assert_allclose(found, expected, atol=0.02)
    assert np.isnan(judge.accuracy)


def test_probabilities_are_calibrated_and_balanced_on_a_skewed_corpus(planted):
    corpus = planted(sizes=(4000, 1000), noise=0.4, held_out=2000)
    judge = Judge.fit(corpus)
    found = judge.probabilities(corpus.decode(corpus.test.sentences))
    hits = found.argmax(axis=1) == corpus.test.labels
    assert judge.accuracy == pytest.approx(hits.mean())
    assert found.max(axis=1).mean() == pytest.approx(hits.mean(), abs=0.03)
    assert found[:, 1].mean() == pytest.approx(0.5, abs=0.06)


def test_word_order_counts_and_raw_text_is_tokenised():
    split = (["not good , bad", "not bad , good"] * 20, ["neg", "pos"] * 20)
    judge = Judge.fit(Corpus.from_texts({"train": split, "dev": split}))
    found = judge.probabilities(["Not GOOD, bad", "Not bad, good zebra", "", "zebra"])[:, 1]
    assert 0.001 < found[0] < 0.1 and 0.9 < found[1] < 0.999
    assert found[2] == found[3] == pytest.approx(0.5, abs=0.01)
    assert judge.probabilities([]).shape == (0, 2)


def test_a_large_corpus_is_sampled_by_the_seed(planted, monkeypatch):
    monkeypatch.setattr(module, "MAX_TRAIN", 200)
    first, again, other = (Judge.fit(planted(sizes=(900, 60)), seed) for seed in (0, 0, 1))
    assert np.array_equal(first.weights, again.weights)
    assert not np.array_equal(first.weights, other.weights)
    assert first.accuracy > 0.98


def test_the_judge_does_not_import_torch():
    code = "import sys, pivot_analysis.classifiers.judge; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
