"""The `universal` scorers. Tiny random networks stand in, except where `models` is marked."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import Evaluator, evaluate_systems
from pivot_analysis.evaluation.aggregate.fitting import _SHIPPED, AggregateFit
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.recipe import load_recipe
from pivot_analysis.evaluation.scorers import hub, pretrained
from pivot_analysis.evaluation.scorers.style import Surface

FORMAL = "We regret that Maria cannot attend the meeting on 4 May."
CASUAL = "sorry but Maria cant make the meeting on 4 May lol"


@pytest.fixture
def stand_ins(tiny_models, monkeypatch):
    folders = [tiny_models.encoder, tiny_models.lm, tiny_models.sts, tiny_models.nli]
    names = [use.name for use in load_recipe("universal").models.values()]
    models = {name: hub.Model(name, folder) for name, folder in zip(names, folders, strict=True)}
    monkeypatch.setattr(pretrained, "find_model", lambda name, _: models[name])


def corpus(shout):
    """Two classes with the same words. If `shout`, one of them is written in capitals."""
    rng, words = np.random.default_rng(0), ["we", "you", "go", "see", "it", "now", "home", "all"]
    texts = [" ".join(rng.choice(words, 6)) for _ in range(400)]
    loud = [text.upper() if shout else text for text in texts[200:]]
    return pd.DataFrame({"text": texts[:200] + loud, "label": ["calm"] * 200 + ["loud"] * 200})


def test_case_counts_only_where_the_classes_differ_in_it():
    labels = np.repeat([0, 1], 200)
    assert Surface(corpus(shout=True)["text"], labels).groups == ["case"]
    assert Surface(corpus(shout=False)["text"], labels).groups == []


def test_capitals_are_a_transfer_where_they_are_the_style(stand_ins, tmp_path):
    evaluator = Evaluator(corpus(shout=True).sample(frac=1, random_state=0))
    evaluator.save(tmp_path)
    for each in (evaluator, Evaluator.load(tmp_path)):
        found = each.score(["we go home"] * 3, ["WE GO HOME", "we go home", ""], "loud")
        assert found["acc"].tolist() == [1, 0, 0] and found["sim"].round(9).tolist() == [1, 1, 0]
        assert found["scaled_style"][0] > 50 and found["scaled_style"][1] == 0


@pytest.mark.parametrize(
    ("word", "meaning"), [("good great excellent wonderful amazing", "changed"), ("thou", "kept")]
)
def test_the_judge_tells_whether_the_style_changes_the_meaning(stand_ins, word, meaning):
    def judge(texts):
        return ["b" if {*word.split()} & {*text.split()} else "a" for text in texts]

    given = {"style_model": judge, "classes": ["a", "b"], "target": "b"}
    systems = {"x": [("We met Ann at 5.", "We met Bo at 6."), ("it is", "it was")]}
    found = evaluate_systems(None, systems, **given)
    assert found.scorers["meaning"] == meaning
    assert found.sentences["part_facts"].tolist() == [0.25, 1]
    assert ("nli_model" in found.scorers["models"]) == (meaning == "kept")
    other = evaluate_systems(None, systems, **given, meaning="kept")
    assert (other.sentences["sim"] == found.sentences["sim"]).all() == (meaning == "kept")


@pytest.mark.parametrize("path", sorted(_SHIPPED.glob("*.json")), ids=lambda path: path.stem)
def test_a_fit_alone_selects_its_scorers(path):
    recipe = AggregateFit.load(path).recipe
    unnamed = {part: value for part, value in recipe.items() if part != "scorers"}
    stored = [recipe] if path.stem == "multilingual" else [recipe, unnamed]  # It always had a name.
    assert {ScorerOptions().for_stored(each).scorers for each in stored} == {path.stem}
    assert ScorerOptions(scorers="local").for_stored(recipe).scorers == "local"


@pytest.mark.models
def test_a_changed_fact_costs_similarity_and_shouting_costs_style(mirror, monkeypatch):
    monkeypatch.setenv("PIVOT_MIRROR", str(mirror))
    changes = [("Maria", "Anna"), ("4", "9"), ("cannot", "can")]
    outputs = [FORMAL, *(FORMAL.replace(*change) for change in changes), FORMAL.upper()]
    found = Evaluator("formality").score([CASUAL] * len(outputs), outputs, "formal")
    assert (found["sim"][1:4] < found["sim"][0] - 0.05).all()
    assert (found["score"][[1, 2, 4]] < 0.9 * found["score"][0]).all()
