"""`pivots evaluate` and its Python API, with the scorers that need no download."""

import pickle
from dataclasses import replace

import pandas as pd
import pytest

from pivot_analysis import InputError, analyze_corpus, evaluate_systems
from pivot_analysis.evaluation import controls
from pivot_analysis.evaluation.aggregate.fitting import shipped_fit
from pivot_analysis.evaluation.result import COPY, RANDOM


@pytest.fixture(scope="module")
def pairs(generated):
    return pd.read_csv(generated.human)


@pytest.fixture
def found(pivots, generated, tmp_path):
    """The JSON of an evaluation whose files are in `tmp_path`."""
    systems = [f"<b>ca={generated.ca}", f"human={generated.human}", f"twin={generated.human}"]
    options = ["--scorers", "local", "--human", "human", "--json", "--out", tmp_path]
    return pivots("evaluate", "--train", generated.train, *systems, *options).json


def test_json_files_and_ranking(found, pairs, tmp_path):
    human, ca, controls = found["systems"]["human"], found["systems"]["<b>ca"], found["controls"]
    assert found["scorers"]["score"] == "f" and found["scorers"]["judge_accuracy"] > 0.85
    assert human["score"] > max(ca["score"], controls[COPY]["score"], controls[RANDOM]["score"])
    assert human["acc"] > 0.8 and human["retention"] > ca["retention"] and human["pp"] > 1
    assert controls[COPY]["sim"] == pytest.approx(1) and controls[COPY]["acc"] < 0.2
    twins = [row for row in found["comparisons"] if {row["a"], row["b"]} == {"human", "twin"}]
    assert [row["p"] for row in twins] == [1] * len(twins) and len(twins) > 15
    assert "5 tasks" in found["scorers"]["fitted_to"]
    assert not any("new corpus" in warning for warning in found["warnings"])
    assert [each["rows"] for each in found["readings"]][-1] == 200
    assert {row["role"] for row in found["pivot_roles"]} >= {"style"}

    sentences = pd.read_csv(tmp_path / "sentences.csv")
    assert list(sentences)[:7] == ["system", "source", "output", "acc", "sim", "pp", "score"]
    assert sentences["output"][200:400].tolist() == pairs["output"].tolist()
    assert sentences["score"][200:400].mean() == pytest.approx(human["score"], abs=1e-5)


def test_a_systems_name_stays_text_in_a_browser(browser_dom, found, tmp_path):
    assert "<td>&lt;b&gt;ca</td>" in browser_dom(tmp_path / "evaluation.html")


def test_empty_outputs_score_nothing_and_a_missing_target_is_inferred(generated, pairs):
    broken = pairs.assign(output=["", *pairs["output"][1:]]).drop(columns="target")
    found = evaluate_systems(generated.train, {"x": broken}, scorers="local")
    assert found.sentences.loc[0, ["acc", "sim", "score"]].tolist() == [0, 0, 0]
    assert (found.sentences["target"] == pairs["target"]).mean() > 0.85
    assert sum("failed" in w or "no target class" in w for w in found.warnings) == 2


def test_own_scores_from_a_function_and_from_a_table(generated, pairs, tmp_path):
    options = {"train": generated.train, "systems": {"x": pairs}, "scorers": "local"}
    by_function = evaluate_systems(**options, scores={"size": lambda _, outputs: map(len, outputs)})
    assert by_function.systems.loc["x", "size"] == pairs["output"].str.len().mean()
    table = pairs.assign(Mine=pairs.index / 2, remark="text").iloc[::-1]
    table.to_csv(tmp_path / "mine.csv", sep=";", decimal=",", index=False)
    by_table = evaluate_systems(**options, scores=tmp_path / "mine.csv")
    assert by_table.own_scores == ["Mine"]
    assert by_table.sentences["Mine"].tolist() == (pairs.index / 2).tolist()
    with pytest.raises(InputError, match="'high' in the column 'Mine'"):
        evaluate_systems(**options, scores=table.assign(Mine=["high", *range(199)]))
    with pytest.raises(InputError, match="decimals or thousands"):
        evaluate_systems(**options, scores=table.assign(Mine="1,250"))


def test_an_own_score_never_stands_in_for_a_column_of_the_ranking(generated, pairs):
    systems = {"poor": generated.ca, "good": pairs}
    scores = pairs.assign(system="good", flagged=1, missing=500, control=1)
    found = evaluate_systems(train=generated.train, systems=systems, scorers="local", scores=scores)
    assert found.own_scores == ["own_flagged", "own_missing", "own_control"]
    assert found.systems.index[0] == "good" and found.answer[0].startswith("good ")


def test_without_a_fit_there_is_no_score_and_j_ranks(generated, pairs):
    systems = {"poor": generated.ca, "good": pairs}
    found = evaluate_systems(generated.train, systems, scorers="local", mask="corpus")
    assert found.systems["score"].isna().all() and found.to_dict()["scorers"]["score"] is None
    assert list(found.systems.index[:2]) == ["good", "poor"] and "Score" not in repr(found.table())
    assert any("ranked by J" in warning for warning in found.warnings)


def test_a_missing_model_is_an_error_and_nothing_takes_its_place(pivots, generated, tmp_path):
    arguments = ["--train", generated.train, generated.cg, "--scorers", "local", "--out", tmp_path]
    done = pivots("evaluate", *arguments, "--language-model", tmp_path / "absent")
    assert done.status == 2 and "absent' cannot be loaded" in done.err
    assert not list(tmp_path.iterdir())


def test_whatever_changes_a_number_changes_the_signature(generated, pairs, tmp_path):
    def vectors(name, text):
        (tmp_path / name).mkdir()
        (tmp_path / name / "vectors.txt").write_text(text)
        return tmp_path / name / "vectors.txt"

    def signature(**options):
        systems = {"x": pairs[::5].assign(other=pairs["target"][0])}
        return evaluate_systems(generated.train, systems, scorers="local", **options).signature

    analyze_corpus(generated.train, p0=0.5, f0=1).save(tmp_path)
    fit = shipped_fit(
        evaluate_systems(generated.train, {"x": pairs[:9]}, scorers="local").scorers["recipe"]
    )
    replace(fit, t=[0, 0, 100, 0]).save(tmp_path / "fit.json")
    changes = [
        {},
        {"lexicon": tmp_path / "lexicon.json"},
        {"style_words": ["good"]},
        {"style_words": ["bad"]},
        {"protected": ["good"]},
        {"target_column": "other"},
        {"vectors": vectors("a", "the 1 0\n")},
        {"vectors": vectors("b", "the 0 1\n")},
        {"human": "x"},
        {"fit": tmp_path / "fit.json"},
        {"scores": {"size": lambda _, outputs: map(len, outputs)}},
        {"seed": 1},
    ]
    found = [signature(**change) for change in changes]
    assert len(set(found)) == len(changes) and signature(device="cpu") == found[0]


def test_the_controls_answer_a_sample_and_are_tested_on_it(generated, pairs, monkeypatch):
    monkeypatch.setattr(controls, "CONTROL_SOURCES", 30)
    pairs = pairs.drop_duplicates("source")
    found = evaluate_systems(generated.train, {"x": pairs}, scorers="local")
    assert found.systems["pairs"].tolist() == [len(pairs), 30, 30, 30]
    assert set(found.comparisons.query("metric == 'acc'")["pairs"]) == {30}
    assert "sample of 30 pairs" in found.table().note


def test_systems_share_one_sample():
    one = pd.DataFrame({"system": "a", "source": [f"s{i}" for i in range(50)]})
    other = one.assign(system="b", source=one["source"].str.upper()).iloc[::-1]
    sample = controls.sample_sources(pd.concat([one, other], ignore_index=True), 5, 0)
    a, b = (set(rows.str.lower()) for _, rows in sample.groupby("system")["source"])
    assert a == b and len(a) == 5


def test_swapped_targets_get_the_audits_warning(generated, pairs):
    swapped = pairs.assign(
        target=pairs["target"].map({"negative": "positive", "positive": "negative"})
    )
    found = evaluate_systems(generated.train, {"x": swapped}, scorers="local")
    assert any("targets may be swapped" in warning for warning in found.warnings)


def test_a_result_can_be_pickled(generated, pairs):
    scores = {"size": lambda _, outputs: map(len, outputs)}
    found = evaluate_systems(generated.train, {"x": pairs[:20]}, scorers="local", scores=scores)
    assert pickle.loads(pickle.dumps(found)).to_dict() == found.to_dict()
