"""The workflow withholds the accuracy on a user's corpus where `analyze` does."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import analyze_corpus
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import get_protocol
from pivot_analysis.study.dataset import study_tables


@pytest.mark.parametrize("tested", [["bad"], ["bad", "good"]])
def test_a_test_split_of_one_class_gives_no_accuracy(tested):
    rows = [
        (f"n{i} the {word} one", label, "train" if i < 80 else "test")
        for label, word in (("bad", "awful"), ("good", "wonderful"))
        for i in range(100 if label in tested else 80)
    ]
    analysis = analyze_corpus(pd.DataFrame(rows, columns=["text", "label", "split"]))
    corpus = analysis.loaded.corpus
    methods = {name: Method(get_protocol(name)) for name in ("paper", "released")}
    right = {name: corpus.splits[name].labels for name in ("dev", "test")}
    predictions = dict.fromkeys([("pivot", "paper"), ("logistic", ""), ("cnn", "")], right)
    weights = pd.DataFrame({"word": ["awful", "wonderful"], "class": ["bad", "good"], "weight": 1})
    tables = study_tables(corpus, methods, predictions, weights, (0.7, 10), 2, 1000)

    is_withheld = len(tested) == 1
    assert np.isnan(analysis.accuracy["accuracy"]["test"]) == is_withheld
    assert ("only one class" in tables["health"]["withheld"][0]) == is_withheld
    columns = {"accuracy": "value", "seeds": "test_accuracy", "role_accuracy": "accuracy"}
    for name, column in columns.items():
        assert tables[name][column].isna().all() == is_withheld
    assert set(tables["roles"]["role"]) == {"style"}
