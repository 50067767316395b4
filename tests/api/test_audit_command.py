"""`pivots audit` and its Python API."""

import pandas as pd
import pytest

from pivot_analysis import InputError, audit_systems, evaluate_systems

KEYS = {"pairs", "copy_rate", "modified", "pivot_share", "pivot_share_chance", "masked_distance"}
NUMBERED = {"0": "negative", "1": "positive"}
LI = "li:evaluation/outputs/{}/sentiment.test.{}.{}"


@pytest.fixture(scope="module")
def pairs(generated):
    return pd.read_csv(generated.cg)


def test_systems_are_told_apart_and_a_twin_is_not(pivots, generated, tmp_path):
    systems = [f"cg={generated.cg}", f"twin={generated.cg}", f"ca={generated.ca}"]
    found = pivots("audit", "--train", generated.train, *systems, "--json", "--out", tmp_path).json
    cg, ca = found["systems"]["cg"], found["systems"]["ca"]
    assert set(cg) >= KEYS and cg["pairs"] == 200
    assert cg["pivot_share"] > ca["pivot_share"] > ca["pivot_share_chance"]
    p = {(row["b"], row["metric"]): row["p"] for row in found["comparisons"] if row["a"] == "cg"}
    assert p["twin", "pivot_share"] == p["twin", "modified"] == 1 and p["ca", "modified"] < 0.01
    assert len(pd.read_csv(tmp_path / "edits.csv")) == 600


def test_raw_against_tokenised_text_is_no_edit(generated):
    found = audit_systems(generated.train, {"x": [("It's great!", "it 's great !")]})
    assert found.systems.loc["x", ["copy_rate", "modified"]].tolist() == [1, 0]


def test_a_saved_lexicon_is_used_as_it_is(pivots, generated, tmp_path):
    pivots("analyze", generated.train, "--p0", 0.8, "--f0", 3, "--out", tmp_path)
    arguments = ["audit", f"cg={generated.cg}", "--json"]
    saved = pivots(*arguments, "--lexicon", tmp_path / "lexicon.json").json
    mined = pivots(*arguments, "--train", generated.train, "--p0", 0.8, "--f0", 3).json
    assert saved["systems"]["cg"]["pivot_share"] == mined["systems"]["cg"]["pivot_share"]


def test_line_files_keep_empty_outputs_and_are_never_paired_unequal(
    pivots, generated, pairs, tmp_path
):
    (tmp_path / "in").write_text("\n".join(pairs["source"]))
    (tmp_path / "out").write_text("\n".join(["", *pairs["output"][1:]]))
    arguments = ["audit", "--train", generated.train, f"x={tmp_path / 'in'}:{tmp_path / 'out'}"]
    done = pivots(*arguments, "--json")
    assert (done.json["systems"]["x"]["pairs"], done.json["systems"]["x"]["empty"]) == (200, 1)
    (tmp_path / "out").write_text("\n".join(pairs["output"][1:]))
    done = pivots(*arguments)
    assert done.status == 2 and "199 outputs" in done.err and "200" in done.err


def test_shuffled_rows_are_joined_on_their_id(generated, pairs):
    numbered = pairs.assign(id=pairs.index.astype(str))
    systems = {"joined": numbered[["id", "output"]].sample(frac=1, random_state=0), "plain": pairs}
    found = audit_systems(generated.train, systems, sources=numbered[["id", "source", "target"]])
    assert found.comparisons["difference"].abs().max() == 0
    with pytest.raises(InputError, match="no source column"):
        audit_systems(generated.train, {"x": numbered[["id", "output"]]})


def test_an_unknown_target_class_is_an_error_in_any_script(generated, pairs):
    with pytest.raises(InputError, match="'négative' is not one of the classes"):
        audit_systems(generated.train, {"x": pairs.assign(target="négative")})


def test_warnings(generated, pairs):
    seen = next(generated.train.glob("train.*")).read_text().splitlines()[:50]
    systems = {
        "clean": pairs,
        "unrelated": pairs.assign(output=pairs["output"].sample(frac=1, random_state=0).to_numpy()),
        "failed": pairs.assign(output="it was good ."),
        "training data": list(zip(seen, seen, strict=True)),
    }
    warnings = audit_systems(generated.train, systems).warnings
    for name in systems:
        own = [w.removeprefix(f"{name}: ") for w in warnings if w.startswith(f"{name}: ")]
        assert not own if name == "clean" else any(name in warning for warning in own)


@pytest.fixture
def train(real_file):
    return lambda dataset: {
        "text": [
            line
            for k in (0, 1)
            for line in real_file(dataset.format(k)).read_text().splitlines()[:900]
        ],
        "label": ["negative"] * 900 + ["positive"] * 900,
    }


def test_gpt4_and_human_yelp_outputs_need_no_editing(real_file, train):
    systems = {
        "gpt4": real_file("silverbeats:human/yelp/gpt-4-common.csv"),
        "human": [real_file(LI.format("yelp", k, "human")) for k in (0, 1)],
    }
    found = audit_systems(train("shen:data/yelp/sentiment.dev.{}"), systems, labels=NUMBERED)
    assert found.systems["pairs"].tolist() == [1000, 1000]
    assert found.systems["modified"].between(3, 4.5).all()
    assert found.pairs()["target"].value_counts().tolist() == [1000, 1000]


def test_lis_short_and_reordered_amazon_files(real_file, train, tmp_path):
    amazon, tests = (
        train("li:data/amazon/sentiment.dev.{}"),
        real_file("li:data/amazon/sentiment.test.0"),
    )
    short = real_file(LI.format("amazon", 0, "label"))
    found = audit_systems(amazon, {"x": short}, sources=tests, labels=NUMBERED)
    assert found.systems.loc["x", "pairs"] == 499
    assert any("no output for 1 source" in warning for warning in found.warnings)
    outputs = [line.split("\t")[1] for line in short.read_text().splitlines()]
    with pytest.raises(InputError, match="499"):
        audit_systems(amazon, {"x": outputs}, sources=tests, labels=NUMBERED)

    (reordered,) = tests.parent.glob("reference.0")
    joined = audit_systems(amazon, {"x": reordered}, sources=tests, labels=NUMBERED)
    assert joined.systems.loc["x", "modified"] < 4
    by_line = [line.split("\t")[1] for line in reordered.read_text().splitlines()]
    assert any(
        "unrelated" in w
        for w in audit_systems(amazon, {"x": by_line}, sources=tests, labels=NUMBERED).warnings
    )


def test_audit_and_evaluate_count_the_same_sources_in_a_file_without_splits():
    words = {"bad": "awful", "good": "great"}
    rows = [(f"dish {n} was {words[label]}", label) for n in range(200) for label in words]
    train = pd.DataFrame(rows, columns=["text", "label"])
    systems = {"x": [(f"dish {n} was awful", f"dish {n} was great", "good") for n in range(60)]}
    for result in audit_systems(train, systems), evaluate_systems(train, systems, scorers="local"):
        assert any("x: 60 of 60 sources are in the training data" in w for w in result.warnings)
