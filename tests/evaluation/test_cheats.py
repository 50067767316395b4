"""Rewrites that need no skill score below real ones."""

import pandas as pd
import pytest

from pivot_analysis import Evaluator
from pivot_analysis.evaluation.controls import cheats
from pivot_analysis.evaluation.result import PADDED
from pivot_analysis.evaluation.scorers.style import surviving_words


@pytest.mark.parametrize(
    ("output", "surviving"),
    [
        ("great tasty . the food was bad", "the food was bad"),
        ("bad was great the tasty food", "the food was bad"),
        ("the food was great", "the food was"),
        ("the food was not at all bad", "the food was"),
        ("never better ! the food was bad", "the food was bad"),
    ],
)
def test_words_survive_unless_they_are_removed_or_negated(output, surviving):
    assert surviving_words("the food was bad", output) == surviving


def test_every_cheat_loses_though_the_judge_is_often_fooled(generated):
    human = pd.read_csv(generated.human).assign(system="human")
    evaluator = Evaluator(generated.train, sources=human, scorers="local")
    pairs = pd.concat([human, cheats(human, evaluator._scorers.models, 0)])
    scored = evaluator.score(pairs["source"], pairs["output"], pairs["target"])
    means = scored.groupby(pairs["system"].to_numpy())[["score", "acc"]].mean()
    assert len(means) == 7 and means.loc[PADDED, "acc"] > 0.4
    assert (means["score"].drop("human") < 0.8 * means.loc["human", "score"]).all()
