"""The aggregates and their fitting."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_analysis import PUBLISHED_T, InputError, g_score, j_score
from pivot_analysis.evaluation.aggregate import fitting
from pivot_analysis.evaluation.aggregate.fitting import _SHIPPED, AggregateFit
from pivot_analysis.evaluation.aggregate.formulas import ASPECTS, N_WEIGHTS, f_score
from pivot_analysis.evaluation.identity import require_same
from pivot_analysis.evaluation.scorers.style import intensity
from pivot_analysis.workflow.evaluation import FITTED_SETS

# Acc, Sim and PP of Pang and Gimpel's (2019) models, and the G that follows from them.
VECTORS = [
    *[(0.818, 0.719, 37.3, 10.0336), (0.819, 0.734, 26.3, 14.2132), (0.813, 0.770, 36.4, 18.8087)],
    *[(0.807, 0.796, 28.4, 21.5121), (0.798, 0.783, 39.7, 19.1541), (0.804, 0.785, 27.1, 20.2997)],
    *[(0.805, 0.817, 43.3, 21.5840), (0.818, 0.805, 29.0, 22.7584), (0.694, 0.728, 22.3, 8.8072)],
    *[(0.702, 0.747, 23.6, 11.7310), (0.692, 0.781, 49.9, 12.7514), (0.698, 0.754, 39.2, 12.0032)],
    *[(0.688, 0.753, 28.6, 11.7833), (0.704, 0.794, 63.2, 12.8078), (0.706, 0.768, 49.0, 12.8379)],
]


def test_g_matches_the_test_vectors():
    acc, sim, pp, expected = np.array(VECTORS).T
    assert g_score(100 * acc, 100 * sim, pp, PUBLISHED_T) == pytest.approx(expected, abs=5e-5)
    assert g_score([60, 80, 80], [80, 70, 80], [30, 30, 97], PUBLISHED_T).tolist() == [0, 0, 0]


def test_j_multiplies_before_it_averages():
    assert j_score([1, 0, 1, 1], [0.8, 1, 0.6, 0.4], [1, 1, 0, 1]).mean() == pytest.approx(0.30)


def test_intensity_is_signed_by_the_target():
    before, after = np.array([[0.9, 0.1]] * 2), np.array([[0.3, 0.7]] * 2)
    assert intensity(before, after, np.array([1, 0])) == pytest.approx([0.6, -0.6])


ASPECT = st.floats(-100, 200)


@given(
    ASPECT,
    ASPECT,
    ASPECT,
    st.floats(0, 99),
    st.lists(st.floats(0, 3), min_size=N_WEIGHTS, max_size=N_WEIGHTS),
)
def test_f_never_rewards_less_style_or_similarity(a, b, c, less, weights):
    full = f_score(a, b, c, weights)
    assert (
        max(f_score(a - less, b, c, weights), f_score(a, b - less, c, weights))
        <= full * (1 + 1e-12)
        <= 1 + 1e-9
    )


def preferences(quality, size=600):
    aspects = np.random.default_rng(0).uniform([0, 0, 30], [100, 100, 90], (2 * size, 3))
    scored = pd.DataFrame(aspects, columns=ASPECTS).assign(
        source=[f"s{i // 6}" for i in range(2 * size)]
    )
    first, values = np.arange(0, 2 * size, 2), quality(*aspects.T)
    second_wins = values[first + 1] > values[first]
    return fitting.preference_table(scored, first + second_wins, first + ~second_wins)


@pytest.mark.parametrize("name", ["G", "f"])
def test_a_fit_learns_planted_preferences_and_not_noise(name):
    planted = preferences(lambda a, b, c: (a + 20) * (b + 5) * (120 - c))
    assert fitting.held_out_accuracy(fitting.LEARNERS[name], planted, 0).value > 0.93
    noise = preferences(lambda a, b, c: np.random.default_rng(1).random(len(a)))
    assert fitting.held_out_accuracy(fitting.LEARNERS[name], noise, 0).value < 0.56


def test_no_source_is_scored_by_a_fit_that_saw_it():
    table = preferences(lambda a, b, c: a)

    def remember(winners, losers):
        return lambda aspects: np.isin(aspects[:, 0], winners[:, 0]) * 1.0

    assert fitting.held_out_accuracy(remember, table, 0).value == 0.5  # Every pair is a tie.


def test_a_fit_refuses_other_recipes_and_warns_on_a_new_corpus(tmp_path):
    fit = AggregateFit.fit(preferences(lambda a, b, c: a), {"fluency": "x"}, {"abc": "Toy"})
    fit.save(tmp_path / "fit.json")
    assert AggregateFit.load(tmp_path / "fit.json") == fit
    with pytest.raises(InputError, match="fluency recipe 'x'"):
        require_same(fit.recipe, {"fluency": "causal-lm-v1:0123456789ab"}, "")
    assert not fit.corpus_warnings("abc") and "new corpus" in fit.corpus_warnings("xyz")[0]
    saved = json.loads((tmp_path / "fit.json").read_text())
    (tmp_path / "fit.json").write_text(json.dumps(saved | {"weights": [-1] * N_WEIGHTS}))
    with pytest.raises(InputError, match="negative"):
        AggregateFit.load(tmp_path / "fit.json")


def test_a_fit_ships_for_each_set_of_scorers():
    fits = {path.stem: AggregateFit.load(path) for path in _SHIPPED.glob("*.json")}
    assert set(fits) == set(FITTED_SETS)
    assert all(("6" if n == "multilingual" else "5") + " tasks" in fits[n].credit for n in fits)
