"""An instrument that cannot read the sources gives no number. All data is synthetic."""

import string

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import Evaluator, evaluate_systems
from pivot_analysis.corpus.language import is_english
from pivot_analysis.report.formats import DASH

GREEK = str.maketrans(string.ascii_lowercase, "αβγδεζηθικλμνξοπρστυφχψωϊϋ")


def in_greek(table, columns=("source", "output")):
    return table.assign(**{name: table[name].str.translate(GREEK) for name in columns})


def assert_withheld(result, keys, word, system="m"):
    found = result.to_dict()
    assert all(found["systems"][system][key] is None for key in keys)
    assert any("withheld" in text and word in text for text in found["warnings"])
    tests = result.comparisons[(result.comparisons[["a", "b"]] == system).any(axis=1)]
    assert not tests["metric"].isin(keys).any()
    text = result.table(keys).to_markdown()
    row = next(line for line in text.splitlines() if line.startswith(f"| {system} "))
    assert row.count(DASH) == len(keys) and "**" not in row and word in text


def test_sources_that_the_corpus_cannot_read_lose_only_their_own_system(reviews, tmp_path):
    data = reviews()
    result = evaluate_systems(
        data.train, {"m": in_greek(data.pairs), "read": data.pairs}, scorers="local"
    )
    assert_withheld(result, ["acc", "pp", "pp_corpus", "j", "score"], "language")
    assert result.systems["sim"]["m"] > 0.7 and result.systems.index[0] == "read"
    assert result.systems.loc["read", ["acc", "pp", "score"]].notna().all()
    assert "evaluation.html" in result.save(tmp_path)


def test_an_evaluator_withholds_too(reviews, caplog):
    data = reviews()
    found = Evaluator(data.train, scorers="local").score(*in_greek(data.pairs).to_numpy().T)
    assert found[["acc", "pp", "score"]].isna().all(axis=None) and "withheld" in caplog.text


def test_a_judge_at_chance_is_withheld(reviews, tmp_path):
    """One in forty beats chance by luck."""
    data, found = reviews(), []
    for seed in range(6):
        train = data.train.assign(
            label=np.random.default_rng(seed).permutation(data.train["label"])
        )
        found.append(evaluate_systems(train, {"m": data.pairs}, scorers="local"))
    assert sum(result.systems["acc"].isna().all() for result in found) >= 5
    assert_withheld(found[0], ["acc", "j", "score"], "chance")
    assert "evaluation.html" in found[0].save(tmp_path)


def test_sources_in_their_target_class_are_withheld(reviews):
    data = reviews()
    swapped = data.pairs["target"].map({"positive": "negative", "negative": "positive"})
    result = evaluate_systems(data.train, {"m": data.pairs.assign(target=swapped)}, scorers="local")
    assert_withheld(result, ["acc", "score"], "swapped")


def test_models_that_know_no_letter_of_the_sources_are_withheld(reviews, tiny_models):
    data = reviews()
    models = {"encoder": str(tiny_models.encoder), "language_model": str(tiny_models.lm)}
    train, systems = in_greek(data.train, ["text"]), {"m": in_greek(data.pairs)}
    result = evaluate_systems(train, systems, scorers="local", **models)
    assert_withheld(result, ["sim", "j"], "unrelated")
    assert_withheld(result, ["pp"], "shuffled")
    assert result.systems["acc"]["m"] == (data.pairs["source"] != data.pairs["output"]).mean()


@pytest.mark.parametrize("start", [0, 20, 45])
def test_shifted_references_are_withheld(reviews, start):
    data = reviews()
    right = data.pairs["output"].str.replace(" so ", " quite ").tolist()
    shifted = [*right[:start], *right[start + 1 :], "the end ."]
    given = {"train": data.train, "systems": {"m": data.pairs}, "scorers": "local"}
    assert evaluate_systems(**given, references=right).systems["ref_bleu"]["m"] > 40
    result = evaluate_systems(**given, references=shifted)
    assert_withheld(result, ["ref_bleu", "ref_chrf", "g2", "hm"], "references")
    assert result.systems["acc"].notna().all()


def test_misaligned_outputs_lose_every_measure(reviews):
    data = reviews()
    moved = data.pairs.assign(output=np.roll(data.pairs["output"], 1))
    result = evaluate_systems(data.train, {"m": moved, "right": data.pairs}, scorers="local")
    assert_withheld(result, ["acc", "sim", "bleu", "retention", "failed", "score"], "misaligned")


@pytest.mark.parametrize("seed", range(3))
def test_random_sentences_of_the_same_template_are_a_poor_system_and_not_misaligned(seed):
    slots = np.random.default_rng(seed).integers([10, 10, 4, 40], size=(2, 120, 4))
    sides = ([f"a t{a} or a t{b} is m{c} at {d}" for a, b, c, d in side] for side in slots)
    result = evaluate_systems(None, {"m": list(zip(*sides, strict=True))}, scorers="local")
    assert 0 < result.systems["sim"]["m"] < 0.7


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["great food"], True),
        (["The soup was cold, and nobody came to take it back."], True),
        (["Die Suppe war kalt, und niemand kam, um sie wieder abzuholen."], False),
        (["La sopa estaba fría y nadie vino a llevársela."], False),
        (["汤是凉的。"], False),
        ([*(f"it was {n} too cold" for n in range(7)), "суп остыл", "чай остыл"], False),
    ],
)
def test_english_is_told_from_other_languages(texts, expected):
    assert is_english(texts) == expected


@pytest.mark.models
def test_another_language_needs_no_flag():
    things = ["Die Suppe", "Der Kuchen", "Das Zimmer", "Der Garten", "Die Fahrt", "Das Konzert"]
    times = ["gestern Abend", "am Sonntag", "nach dem Regen", "wie immer", "trotz allem"]
    frames = [f"{thing} war {time} {{}}." for thing in things for time in times]
    words = {"gut": ["herrlich", "wunderbar"], "schlecht": ["furchtbar", "miserabel"]}
    rows = [(f.format(w), label) for f in frames for label, each in words.items() for w in each]
    sources, outputs = ([f.format(f"so {w}") for f in frames] for w in ("furchtbar", "herrlich"))
    backwards = [" ".join(text.split()[::-1]) for text in outputs]
    result = evaluate_systems(
        pd.DataFrame(rows, columns=["text", "label"]),
        {"right": outputs, "backwards": backwards},
        sources=sources,
        target="gut",
    )
    score = result.systems["score"]
    assert "scorers:multilingual" in result.signature
    assert score["right"] > 1.5 * max(score["backwards"], score["Random (control)"])
