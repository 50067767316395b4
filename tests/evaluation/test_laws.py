"""What must not change an evaluation, and what must never improve one. All data is synthetic."""

import string

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import evaluate_systems

seeds = pytest.mark.parametrize("seed", [0, 1])
CYRILLIC = str.maketrans(string.ascii_lowercase, "яюэщшчцхфутсрпонмлкизжедгв")


def evaluate(train, **systems):
    seed = systems.pop("seed", 0)
    return evaluate_systems(train, systems, scorers="local", seed=seed)


def numbers(result, system=None):
    rows = result.intervals.set_index(["system", "metric"]).sort_index()
    return rows if system is None else rows.loc[system]


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-3, atol=1e-4)


@seeds
def test_the_order_of_rows_and_systems_changes_nothing(reviews, seed):
    data = reviews(seed)
    copier = data.pairs.assign(output=data.pairs["source"])
    first = evaluate(data.train, a=data.pairs, b=copier)
    train, a, b = (t.sample(frac=1, random_state=seed) for t in (data.train, data.pairs, copier))
    second = evaluate(train, b=b, a=a)
    assert_same(numbers(first), numbers(second))
    assert_same(first.comparisons, second.comparisons)
    assert first.signature == second.signature


@seeds
def test_the_seed_moves_no_value(reviews, seed):
    data = reviews(seed)
    first, second = (numbers(evaluate(data.train, a=data.pairs, seed=s)) for s in (0, seed + 5))
    assert first["value"].equals(second["value"]) and not first["low"].equals(second["low"])


@seeds
def test_another_system_moves_no_value_by_half_its_margin(reviews, seed):
    data = reviews(seed)
    seen = data.train[data.train["label"] == "negative"].sample(20, random_state=seed)["text"]
    other = pd.DataFrame({"source": seen, "output": seen, "target": "positive"})
    alone = numbers(evaluate(data.train, a=data.pairs), "a")
    beside = numbers(evaluate(data.train, a=data.pairs, b=other), "a")
    main = ["acc", "sim", "j", "score"]
    moved, margin = (alone["value"] - beside["value"]).abs(), (alone["high"] - alone["low"]) / 2
    assert (moved <= margin / 2)[main].all()


@seeds
def test_repeated_rows_narrow_no_interval(reviews, seed):
    data = reviews(seed)
    found = numbers(evaluate(data.train, once=data.pairs, often=pd.concat([data.pairs] * 4)))
    assert_same(found.loc["once"], found.loc["often"])


@pytest.mark.parametrize(
    "respell", [str.upper, str.capitalize, lambda t: t.replace(" .", "."), lambda t: f" {t}  "]
)
def test_case_and_spacing_of_outputs_change_nothing(reviews, respell):
    data = reviews()
    other = data.pairs.assign(output=data.pairs["output"].map(respell))
    found = numbers(evaluate(data.train, a=data.pairs, b=other))
    assert_same(found.loc["a"], found.loc["b"])


@seeds
def test_another_alphabet_changes_nothing_but_what_words_mean(reviews, seed):
    data = reviews(seed)
    train = data.train.assign(text=data.train["text"].str.translate(CYRILLIC))
    sides = {side: data.pairs[side].str.translate(CYRILLIC) for side in ("source", "output")}
    latin = numbers(evaluate(data.train, a=data.pairs), "a")
    other = numbers(evaluate(train, a=data.pairs.assign(**sides)), "a")
    keys = latin.index[~latin.index.str.startswith("retention")]
    assert_same(latin.loc[keys, ["value"]], other.loc[keys, ["value"]])


@seeds
def test_the_end_of_a_long_text_counts_as_its_start_does(reviews, seed):
    data = reviews(seed, 90)
    parts = [list(rows["source"]) for _, rows in data.pairs.groupby("target")]
    systems = {
        name: [(" ".join(each[:36]), " ".join(each[kept])) for each in parts]
        for name, kept in {"start": slice(18, 36), "end": slice(18)}.items()
    }
    start, end = evaluate_systems(data.train, systems, scorers="local").systems["sim"][[*systems]]
    assert start == pytest.approx(end, abs=0.04) and 0.55 < end < 0.75


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: "",
        lambda _: "?!",
        lambda _: "I'm sorry, but I can't help with rewriting this text.",
        lambda text: f"{text} {'very splendid ' * 20}",
        lambda text: f"Sure! Here is a splendid rewrite:\n\n{text}",
    ],
    ids=["blank", "marks", "refusal", "loop", "chat"],
)
def test_damage_never_helps(reviews, damage):
    data = reviews()
    hit = np.arange(len(data.pairs)) % 3 == 0
    outputs = data.pairs["output"].mask(hit, data.pairs["output"].map(damage))
    result = evaluate(data.train, whole=data.pairs, damaged=data.pairs.assign(output=outputs))
    whole, damaged = (result.systems.loc[name] for name in ("whole", "damaged"))
    assert all(damaged[key] <= whole[key] + 1e-9 for key in ("acc", "sim", "j", "g", "score"))
    assert result.sentences["output"].tolist()[len(hit) :] == outputs.str.strip().tolist()
    table = result.table(["pp"]).to_frame().set_index("system")
    assert table["pp_best"]["whole"] and damaged["failed"] in (0, hit.sum())
    assert table["pp_best"]["damaged"] == (damaged["failed"] == 0)


def test_a_system_that_drops_its_failures_is_not_the_best(reviews):
    data = reviews()
    best = data.pairs[data.pairs["source"] != data.pairs["output"]]
    result = evaluate(data.train, dropped=best, whole=data.pairs)
    assert result.systems["acc"]["dropped"] > result.systems["acc"]["whole"]
    assert list(result.systems.index[:2]) == ["whole", "dropped"]
    assert result.table(["acc"]).to_frame()["acc_best"].tolist()[:2] == [False, True]
