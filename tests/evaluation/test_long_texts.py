"""Our own scorers read a text of any length. Tiny random networks stand in for the models."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_analysis.evaluation.recipe import ModelUse
from pivot_analysis.evaluation.scorers.passages import PASSAGE_WORDS, by_passage, halves, passages
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.scorers.similarity import chrf

texts = st.lists(st.sampled_from(["a", "bc", "汤", ".", "。", ","]), min_size=2, max_size=600)


@given(texts)
def test_passages_and_halves_lose_nothing(words):
    text = " ".join(words * 5)
    assert " ".join(passages(text)) == text
    assert max(len(each.split()) for each in passages(text)) <= 2 * PASSAGE_WORDS
    for whole in (text, "".join(words * 5)):
        assert "".join(halves(whole)).replace(" ", "") == whole.replace(" ", "")
        assert max(map(len, halves(whole))) < len(whole)


@pytest.mark.parametrize("sentences", [40, 400])
def test_a_lost_half_costs_a_third_wherever_it_is_and_the_work_is_linear(sentences):
    rng, read = np.random.default_rng(sentences), []
    parts = [" ".join(f"w{n}" for n in rng.integers(999, size=15)) + " ." for _ in range(sentences)]

    def compare(sources, outputs):
        read.extend(sources)
        return chrf(sources, outputs)

    kept = (parts[: sentences // 2], parts[sentences // 2 :], parts[::2])
    found = by_passage(compare, [" ".join(parts)] * 3, [*map(" ".join, kept)])
    assert found[:2] == pytest.approx(2 / 3, abs=0.02) and 0.5 < found[2] < 0.7
    assert sum(map(len, read)) <= 1.5 * sum(map(len, parts))


@pytest.mark.parametrize(
    ("network", "folder"),
    [("encoder", "encoder"), ("classifier", "classifier"), ("language model", "lm")],
)
def test_a_model_reads_past_its_limit_unless_the_recipe_cuts(tiny_models, network, folder):
    runner, start = ModelRunner("cpu", None, keep=True), "the ferry left early. " * 9
    both = [start + "it was grim.", start + "we liked it."]
    cutting = ModelUse(network, str(getattr(tiny_models, folder)), max_tokens=64)
    cut, whole = (runner._rows(use, both) for use in (cutting, cutting._replace(reads_all=True)))
    assert np.allclose(cut[0], cut[1], atol=1e-5) and cut[:, -1].all()
    assert not np.allclose(whole[0], whole[1], atol=1e-3) and not whole[:, -1].any()
    if folder == "lm":
        assert whole[0, 1] == pytest.approx(len(both[0]), abs=4)
