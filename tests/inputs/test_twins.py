"""A parallel corpus that comes as texts and labels. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis.corpus.tokenize import tokenize
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions


@pytest.mark.parametrize("seed", range(3))
def test_the_sides_of_a_pair_stay_in_one_split(seed):
    rng = np.random.default_rng(seed)
    bodies = [" ".join(f"w{n}" for n in rng.integers(3000, size=8)) for _ in range(200)]
    rows = [(f"{word} {body}", word) for body in bodies for word in ("rude", "mild")]
    table = pd.DataFrame(rows, columns=["text", "label"]).sample(frac=1, random_state=seed)
    corpus = load_corpus(table, CorpusOptions()).corpus
    found = [{text[5:] for text in corpus.decode(s.sentences)} for s in corpus.splits.values()]
    assert [len(each) for each in found] == [160, 20, 20]


def test_letters_of_the_same_shape_disguise_no_word():
    assert tokenize("rud\u0435 \u0421OLD, \u0441\u043e\u0440") == [
        "rude",
        "cold",
        ",",
        "\u0441\u043e\u0440",
    ]
