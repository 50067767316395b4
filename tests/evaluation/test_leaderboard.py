"""Intervals, paired tests and warnings. The scores here are simulated."""

import numpy as np
import pandas as pd
import pytest
from sacrebleu.metrics import BLEU

from pivot_analysis.evaluation import leaderboard
from pivot_analysis.evaluation.measures import LEADERBOARD
from pivot_analysis.evaluation.result import COPY, RANDOM
from pivot_analysis.evaluation.scorers import similarity
from pivot_analysis.evaluation.scorers.retention import KINDS
from pivot_analysis.report.results_table import _entries

CONSTANT = {"target": "x", "output": "a b c d", "acc": 1, "sim": 0.5, "pp": 9.0, "pp_tokens": 4}
CONSTANT |= {"bleu": 0.5, "pp_corpus": 9.0, "pp_corpus_tokens": 4, "score": 0.5, "j": 0.5}
CONSTANT |= {f"{kind}{suffix}": 0 for kind in KINDS for suffix in ("", "_kept")}


def system(name, sources, **columns):
    texts = [f"s{number}" for number in sources]
    control = name in (COPY, RANDOM)
    return pd.DataFrame({"system": name, "source": texts, "control": control} | CONSTANT | columns)


def evaluate(*systems, own=()):
    scored = pd.concat(systems, ignore_index=True)
    found = leaderboard.standings(scored, own, 0)
    return found.intervals.set_index(["system", "metric"]), found.comparisons, found.warnings


def test_five_outputs_a_source_give_five_percent_false_positives():
    """Two equally good systems, whose outputs for one source are much alike. Each of their
    score columns is a separate trial."""
    rng, sources, names = np.random.default_rng(0), np.repeat(range(100), 5), range(100)
    significant, covered = [], []
    for _ in range(10):
        both = (
            system(
                name,
                sources,
                **{
                    f"trial {n}": rng.normal(size=100)[sources] + rng.normal(0, 0.5, 500)
                    for n in names
                },
            )
            for name in "ab"
        )
        intervals, tests, _ = evaluate(*both, own=[f"trial {n}" for n in names])
        significant += list(tests.query("metric.str.startswith('trial')")["p"] < 0.05)
        trials = intervals.query("metric.str.startswith('trial')")
        covered += list((trials["low"] < 0) & (trials["high"] > 0))
    assert len(significant) == 1000 and 0.03 <= np.mean(significant) <= 0.07
    assert 0.93 <= np.mean(covered) <= 0.97


def test_twenty_of_twenty_is_not_certain():
    intervals, _, _ = evaluate(system("a", range(20)), system("b", range(20)))
    assert intervals.loc["a", "acc"].tolist() == pytest.approx([1, 0.839, 1], abs=1e-3)


def test_a_difference_among_twenty_systems_can_be_significant():
    rng = np.random.default_rng(0)
    systems = [system(f"s{n}", range(60), score=rng.random(60) + (n == 0)) for n in range(20)]
    tests = evaluate(*systems)[1].query("metric == 'score'")
    assert len(tests) == 190
    assert (tests["p_holm"] < 0.05).tolist() == (tests["a"] == "s0").tolist()


def test_every_measure_is_tested_and_differs_as_on_the_leaderboard():
    sources = [f"the {n} cats sat on the mat" for n in range(30)]
    a = system("a", range(30), source=sources, output=sources, pp=np.arange(2.0, 32), mine=2.0)
    b = a.assign(system="b", output=a["output"].str.replace("mat", "rug"), pp=5.0, mine=1.0)
    intervals, tests, _ = evaluate(a, b, own=["mine"])
    gaps = (intervals.loc["a", "value"] - intervals.loc["b", "value"]).dropna()
    assert {"pp", "bleu", "mine"} <= set(gaps.index)
    assert tests.set_index("metric")["difference"].to_dict() == pytest.approx(gaps.to_dict())
    assert set(tests.loc[tests["p"] < 0.05, "metric"]) == {"pp", "bleu", "mine"}


def test_an_own_score_is_compared_where_both_systems_have_one():
    a = system("a", range(20), mine=np.arange(20.0))
    b = system("b", range(20), mine=np.where(a["mine"] < 10, np.nan, a["mine"]))
    test = evaluate(a, b, own=["mine"])[1].set_index("metric").loc["mine"]
    assert (test["pairs"], test["difference"], test["p"]) == (10, 0, 1)


def test_several_outputs_for_a_source_are_averaged_against_one():
    several = system("a", np.repeat(range(20), 2), score=[0.2, 1.0] * 20)
    test = evaluate(several, system("b", range(20)))[1].set_index("metric").loc["score"]
    assert (test["a"], test["pairs"], test["difference"]) == ("a", 20, pytest.approx(0.1))


@pytest.mark.parametrize(
    "outputs", [["a b c d e", "f g x i"], ["a b x d e", ""], ["a b", "f"], ["x", "y"], ["", ""]]
)
def test_corpus_bleu_is_sacrebleus(outputs):
    sources = ["a b c d e", "f g h i j k"]
    sums = similarity.bleu_counts(sources, outputs).sum(axis=0, keepdims=True)
    expected = BLEU(tokenize="none").corpus_score(outputs, [sources]).score / 100
    assert similarity.corpus_bleu(sums) == pytest.approx([expected])


CONTROLS = system(COPY, range(30), acc=0, sim=1.0), system(RANDOM, range(30), sim=0.1, score=0.1)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (system("b", range(30), score=0.3), None),
        (system("b", range(20), score=0.3), "some are missing: 10 from 'b'."),
        (system("b", range(30), score=0.3, acc=0), f"{COPY} in style accuracy: 'b'"),
        (system("b", range(30), score=0.3, sim=0.1), f"{RANDOM} in similarity: 'b'"),
        (system("b", range(30), score=0.6), "that a is better than b"),
    ],
)
def test_a_warning_appears_only_with_its_cause(other, expected):
    warnings = evaluate(system("a", range(30), score=0.6), other, *CONTROLS)[2]
    assert [expected in warning for warning in warnings] == ([True] if expected else [])


def test_a_control_in_first_place_is_a_warning():
    (warning,) = evaluate(system("a", range(30), score=0.3), *CONTROLS)[2]
    assert warning.startswith(f"{COPY} has a higher `score`")


@pytest.mark.parametrize(
    ("third", "expected"),
    [
        (range(1, 31), "missing: 1 from 'c'."),
        (range(2, 32), "missing: 2 from 'c'."),
        (range(33), "3 from 'a'"),
    ],
)
def test_missing_sources_are_counted_against_the_majority_first(third, expected):
    systems = system("a", range(30)), system("b", range(30)), system("c", third)
    assert expected in evaluate(*systems)[2][0]


@pytest.mark.parametrize("copies", range(1, 5))
def test_systems_that_drop_the_same_sources_do_not_outvote_a_whole_one(copies):
    parts = [system(f"part{n}", range(20), score=0.9) for n in range(copies)]
    scored = pd.concat([*parts, system("whole", range(30), score=0.5)], ignore_index=True)
    table = leaderboard.standings(scored, [], 0).systems
    assert table.index[0] == "whole" and table["missing"].tolist() == [0, *[10] * copies]


@pytest.mark.parametrize("seed", range(12))
def test_sentences_that_test_sets_share_by_accident_do_not_choose_the_winner(seed):
    """The main test set has the most systems, or as many as any and more sources."""
    rng = np.random.default_rng(seed)
    main, other, third = (3, 3, 2) if seed == 0 else -np.sort(-rng.integers(1, 5, 3))
    shared = list(range(1000, 1000 + rng.integers(1, 4)))
    size = 40 if third == main else rng.choice([40, 900])
    groups = {
        "main": (main, range(50), 0.5),
        "other": (other, [*range(50, 80), *shared], 0.7),
        "third": (third, [*range(80, 80 + size), *shared], 0.9),
    }
    systems = [
        system(f"{name}{n}", sources, score=score)
        for name, (count, sources, score) in groups.items()
        for n in range(count)
    ]
    scored = pd.concat(systems, ignore_index=True)
    found = leaderboard.standings(scored, [], 0)
    expected = [f"main{n}" for n in range(main)]
    assert list(found.systems.index[leaderboard.competing(found.systems, "score")]) == expected
    assert found.systems["missing"].tolist() == [0] * main + [50] * (other + third)
    warnings = found.warnings
    assert "not the 50 of the main test set: 'other0'" in warnings[0]
    assert not [warning for warning in warnings if "missing" in warning]


def test_a_small_test_set_does_not_win_by_one_system_in_twelve():
    large = [system(f"large{n}", range(100)) for n in range(11)]
    small = [system(f"small{n}", range(100, 160), score=0.9) for n in range(12)]
    table = leaderboard.standings(pd.concat(large + small, ignore_index=True), [], 0).systems
    assert table["missing"].tolist() == [0] * 11 + [100] * 12


@pytest.mark.parametrize("others", [1, 2, 3])
def test_flagged_systems_and_controls_have_no_say_in_the_main_test_set(others):
    flagged = [system(f"bad{n}", range(50, 150), score=0.9) for n in range(others)]
    scored = pd.concat([*flagged, system(COPY, range(50, 150)), system("a", range(50))])
    found = leaderboard.standings(scored.reset_index(), [], 0, [f"bad{n}" for n in range(others)])
    assert found.systems.index[0] == "a" and found.systems["missing"]["a"] == 0
    assert "never the best" in found.warnings[0] and "'a'" not in found.warnings[0]


@pytest.mark.parametrize("each", [1, 2])
def test_between_two_equal_test_sets_nobody_is_bold(each):
    systems = [
        system(f"{name}{n}", sources, score=score + n / 10)
        for name, sources, score in (("x", range(30), 0.3), ("y", range(30, 60), 0.6))
        for n in range(each)
    ]
    found = leaderboard.standings(pd.concat(systems, ignore_index=True), [], 0)
    found.systems.loc[found.systems.index.str.startswith("y"), "sim"] = np.nan
    for key in ("score", "sim"):
        entries = _entries(found, LEADERBOARD[key], list(found.systems.index)).values()
        assert not any(entry.best or entry.number.p < 0.05 for entry in entries)
    assert found.warnings[0].startswith("These rewrite different test sets")


@pytest.mark.parametrize(("part", "is_useless"), [(0.8, False), (0.3, True)])
def test_a_control_shows_no_system_to_be_useful_only_if_it_beats_all(part, is_useless):
    systems = system("whole", range(40), score=0.2), system("part", range(30), score=part)
    warnings = evaluate(*systems, system(COPY, range(40)))[2]
    assert any("no system to be useful" in warning for warning in warnings) == is_useless


def test_a_system_that_cannot_be_best_is_still_marked_as_worse():
    systems = system("whole", range(40), score=0.6), system("part", range(30), score=0.2)
    found = leaderboard.standings(pd.concat(systems, ignore_index=True), [], 0)
    entries = _entries(found, LEADERBOARD["score"], ["whole", "part"])
    assert entries["whole"].best and entries["part"].number.p < 0.05


def test_a_system_without_any_value_does_not_cost_the_best_its_bold():
    withheld = system(
        "c", range(30), **{key: np.nan for key in CONSTANT if key not in ("target", "output")}
    )
    systems = system("a", range(30), score=0.6), system("b", range(30)), withheld
    found = leaderboard.standings(pd.concat(systems, ignore_index=True), [], 0)
    assert _entries(found, LEADERBOARD["score"], list("abc"))["a"].best
