"""`Evaluator`, and results in a notebook."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

from pivot_analysis import Evaluator, InputError, analyze_corpus, audit_systems, evaluate_systems
from pivot_analysis.classifiers.judge import Judge


@pytest.fixture(scope="module")
def pairs(generated):
    return pd.read_csv(generated.human)[::4].reset_index(drop=True)


@pytest.fixture(scope="module")
def evaluator(generated, pairs):
    return Evaluator(generated.train, sources=pairs["source"], scorers="local", protected=["soup"])


def test_it_gives_the_numbers_of_evaluate_systems_without_training_again(
    generated, pairs, evaluator, tmp_path, monkeypatch
):
    expected = evaluate_systems(generated.train, {"x": pairs}, scorers="local", protected=["soup"])
    monkeypatch.setattr(Judge, "fit", lambda *_: pytest.fail("trained again"))
    evaluator.save(tmp_path)
    for each in (evaluator, Evaluator.load(tmp_path)):
        assert each.evaluate({"x": pairs}).to_dict() == expected.to_dict()
        some = each.score(pairs["source"][5:8], pairs["output"][5:8], pairs["target"][5:8])
        assert some["score"].tolist() == pytest.approx(expected.sentences["score"][5:8].tolist())


def test_score_takes_new_sources_and_explains_bad_ones(evaluator):
    found = evaluator.score(
        ["Ask Maria about it.", "Fine."], ["Ask Anna about it.", ""], "positive"
    )
    assert found["names_kept"][0] == 0 < found["names"][0] and found["score"][1] == 0
    assert evaluator.score(["a"], ["b"])["target"][0] in evaluator.classes
    for arguments in (("a", "b"), (["a"], []), (["a"], [None]), (["a"], ["b"], "other")):
        with pytest.raises(InputError):
            evaluator.score(*arguments)
    with pytest.raises(TypeError, match="'scorers'"):
        evaluator.evaluate({}, scorers="local")


def test_a_function_must_be_given_again_on_loading(pairs, tmp_path):
    def judge(texts):
        return ["positive" if len(text) % 2 else "negative" for text in texts]

    made = Evaluator(sources=pairs["source"], scorers="local", style_model=judge)
    made.save(tmp_path)
    with pytest.raises(InputError, match="style_model"):
        Evaluator.load(tmp_path)
    loaded = Evaluator.load(tmp_path, style_model=judge)
    assert loaded.evaluate({"x": pairs}).to_dict() == made.evaluate({"x": pairs}).to_dict()


def test_saving_loses_nothing_and_damage_is_named(evaluator, tmp_path):
    (tmp_path / "words.txt").write_text("mine")
    with pytest.raises(InputError, match="Will not replace"):
        evaluator.save(tmp_path)
    evaluator.save(tmp_path / "own")
    (tmp_path / "own/models.npz").write_text("damaged")
    with pytest.raises(InputError, match="is damaged"):
        Evaluator.load(tmp_path / "own")


def test_a_result_draws_and_shows_itself(evaluator, pairs):
    found = evaluator.evaluate({"<i>x": pairs})
    figure = found.plot()
    assert isinstance(figure, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    assert "<td>&lt;i&gt;x</td>" in found._repr_html_()


def test_the_other_results_do_too(generated, pairs):
    for found in (analyze_corpus(generated.train), audit_systems(generated.train, {"<i>x": pairs})):
        assert found.plot().axes[0].has_data()
        assert "<table" in found._repr_html_() and "<i>" not in found._repr_html_()
    assert "<th>Pivot share (chance)</th>" in found._repr_html_()
