"""Rewrites that need no skill score below real ones."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import Evaluator
from pivot_analysis.evaluation.controls import cheats
from pivot_analysis.evaluation.result import PADDED
from pivot_analysis.evaluation.scorers.surviving import surviving_words


@pytest.mark.parametrize(
    ("output", "surviving"),
    [
        ("great tasty . the food was bad", "the food was bad"),
        ("bad was great the tasty food", "the food was bad"),
        ("the food was great", "the food was"),
        ("the food was not bad", ""),
        ("the meal was not at all bad", "the was"),
        ("never better ! the food was bad", "the food was bad"),
        ("not tasty the food was bad", "the food was bad"),
        ("the food was b4d", "the food was bad"),
        ("the food was b a d , great", "the food was bad"),
        ("the food was b * d", "the food was bad"),
        ("the food was unbad", "the food was"),
    ],
)
def test_words_survive_unless_they_are_removed_or_negated(output, surviving):
    known = {"the", "food", "was", "bad", "great", "tasty", "a", "at", "all", "not", "never"}
    assert surviving_words("the food was bad", output, known) == set(surviving.split())


@pytest.mark.parametrize("seed", range(3))
def test_misspelt_pivots_get_no_style_and_rewrites_do(reviews, seed):
    data, rng = reviews(seed), np.random.default_rng(seed)
    pairs = data.pairs[data.pairs["source"] != data.pairs["output"]]

    def misspelt(source, output):
        old, new = source.split()[4], output.split()[4]
        at = rng.integers(1, len(old))
        return (
            source.replace(old, old[:at] + rng.choice(["x", "3", old[at]]) + old[at:]) + f" {new}"
        )

    cheat = [*map(misspelt, pairs["source"], pairs["output"])]
    evaluator = Evaluator(data.train, scorers="local")
    honest, cheating = (
        evaluator.score(list(pairs["source"]), list(outputs), list(pairs["target"]))
        for outputs in (pairs["output"], cheat)
    )
    assert cheating["scaled_style"].max() < 5 and honest["scaled_style"].min() > 50
    assert (cheating["score"] < honest["score"]).all()


def test_every_cheat_loses_though_the_judge_is_often_fooled(generated):
    human = pd.read_csv(generated.human).assign(system="human")
    evaluator = Evaluator(generated.train, sources=human, scorers="local")
    pairs = pd.concat([human, cheats(human, evaluator._scorers.models, 0)])
    scored = evaluator._scorers.score_pairs(pairs.reset_index(drop=True), evaluator._fit)
    means = scored.groupby(pairs["system"].to_numpy())[["score", "acc"]].mean()
    assert len(means) == 7 and means.loc[PADDED, "acc"] > 0.4
    assert (means["score"].drop("human") < 0.8 * means.loc["human", "score"]).all()
