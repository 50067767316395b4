"""Accuracy on real corpora, with the workflow's default settings."""

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from pivot_analysis.classifiers.fit import fit_baseline
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.classifiers.settings import get_settings
from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.prepare import prepare
from pivot_analysis.datasets.sources import Sources

TARGETS = {"yelp": 0.95, "caption": 0.73}


@pytest.fixture(scope="module", params=TARGETS)
def corpus(request, mirror, tmp_path_factory):
    sources = Sources(cache=tmp_path_factory.mktemp("cache"), mirror=mirror, offline=True)
    settings = {"edition": "reduced"} if request.param == "yelp" else {}
    return prepare(choose_edition(request.param, settings, sources), settings, sources)


def test_logistic_meets_its_target_within_a_point_of_scikit_learn(corpus):
    accuracy = fit_baseline(corpus, get_settings("logistic"), "cpu").accuracy["test"]
    train, test, n_words = corpus.final_train(), corpus.test, len(corpus.words)
    oracle = LogisticRegression(class_weight="balanced", max_iter=1000)
    oracle.fit(train.sentences.bag(n_words), train.labels)
    expected = balanced_accuracy_score(test.labels, oracle.predict(test.sentences.bag(n_words)))
    assert accuracy >= TARGETS[corpus.info.dataset]
    assert accuracy == pytest.approx(expected, abs=0.01)


def test_cnn_meets_its_target_in_one_epoch(corpus):
    fit = fit_baseline(corpus, get_settings("cnn", overrides={"epochs": 1}), "cpu")
    assert fit.accuracy["test"] >= TARGETS[corpus.info.dataset]


def test_judge_is_accurate_and_as_sure_as_it_is_right(corpus):
    judge = Judge.fit(corpus)
    found = judge.probabilities(corpus.decode(corpus.test.sentences))
    assert judge.accuracy >= TARGETS[corpus.info.dataset]
    assert found.max(axis=1).mean() == pytest.approx(judge.accuracy, abs=0.03)
