"""BLEU and chrF against references, and the ways in which references can be given."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from sacrebleu.metrics import BLEU, CHRF

from pivot_analysis import Evaluator, InputError, evaluate_systems
from pivot_analysis.corpus.tokenize import tokenize
from pivot_analysis.evaluation.result import COPY


@pytest.fixture(scope="module")
def evaluator(generated):
    return Evaluator(generated.train, scorers="local")


@pytest.fixture
def data(generated, tmp_path, monkeypatch):
    """Pairs with two references each. The first source comes twice, with other references."""
    monkeypatch.chdir(tmp_path)
    pairs = pd.read_csv(generated.human)[::8].reset_index(drop=True)
    pairs.loc[1, ["source", "target"]] = pairs.loc[0, ["source", "target"]]
    first = [f"Well, {text[:-9]} it's 3.5!" for text in pairs["output"]]
    second = [text.title() if i % 2 else text[5:].strip() for i, text in enumerate(pairs["source"])]
    for name, lines in {"ref0.txt": first, "ref1.txt": second, "src.txt": pairs["source"]}.items():
        Path(name).write_text("\n".join(lines) + "\n")
    return pairs, first, second


def scores(found, system="x"):
    return found.systems.loc[system, ["ref_bleu", "ref_chrf"]].tolist()


def sacrebleu(outputs, *references):
    return pytest.approx(
        [m.corpus_score(list(outputs), references).score for m in (BLEU(), CHRF())]
    )


def test_the_command_equals_sacrebleu_and_gives_its_signature(pivots, generated, data):
    pairs, first, second = data
    pairs.to_csv("x.csv", index=False)
    command = ["evaluate", "--train", generated.train, "x.csv", "--scorers", "local", "--json"]
    found = pivots(*command, "--references", "ref0.txt", "ref1.txt").json
    for name, metric in {"ref_bleu": BLEU(), "ref_chrf": CHRF()}.items():
        expected = metric.corpus_score(list(pairs["output"]), [first, second]).score
        low, high = found["systems"]["x"]["intervals"][name]
        assert low < found["systems"]["x"][name] == pytest.approx(expected) and expected < high
        assert found["scorers"]["sacrebleu"][name] == str(metric.get_signature())
    missing = pivots(*command, "--references", "absent.txt")
    assert missing.status == 2 and "absent.txt" in missing.err


def test_every_form_gives_the_same_scores(evaluator, data):
    pairs, first, second = data
    wide = pairs[["source"]].assign(reference_1=first, reference_2=second)
    wide.to_csv("wide.csv", index=False)
    wide.iloc[:, :2].to_csv("tabs", sep="\t", index=False, header=False)
    Path("a.txt").write_text("\n".join(first[:9]))
    Path("b.txt").write_text("\n".join(first[9:]))
    listed = pairs[["source"]].assign(references=list(map(list, zip(first, second, strict=True))))
    listed.to_csv("listed.csv", index=False)
    Path("listed.json").write_text(json.dumps(listed.to_dict("records")))
    forms = [
        "listed.csv",
        "listed.json",
        [first, second],
        "wide.csv",
        wide,
        "ref?.txt",
        ["tabs", second],
        ["a.txt,b.txt", "ref1.txt"],
    ]
    for form in forms:
        found = evaluator.evaluate({"x": pairs}, references=form)
        assert scores(found) == sacrebleu(pairs["output"], first, second)
    assert scores(found, COPY) == sacrebleu(pairs["source"], first, second)
    alone = evaluator.evaluate({"x": pairs}, references=first)
    assert scores(alone) == sacrebleu(pairs["output"], first) and alone.signature != found.signature


def test_references_follow_their_sources_when_systems_differ_in_order(evaluator, data):
    pairs, first, _ = data
    systems = {"x": pairs, "y": pairs[:1:-1].reset_index(drop=True)}
    with pytest.raises(InputError, match="differ in their sources"):
        evaluator.evaluate(systems, references="ref0.txt")
    found = evaluator.evaluate(systems, references="ref0.txt", sources="src.txt")
    assert scores(found, "y") == sacrebleu(pairs["output"][2:], first[2:])


def test_missing_references_are_counted_or_refused(evaluator, data):
    pairs, first, second = data
    found = evaluator.evaluate({"x": pairs}, references=[["", "", *first[2:]], ["", *second[1:]]])
    assert scores(found) == sacrebleu(pairs["output"][1:], [None, *first[2:]], second[1:])
    assert any("leaves out 1 pair without" in warning for warning in found.warnings)
    with pytest.raises(InputError, match="24 references for 25 sources"):
        evaluator.evaluate({"x": pairs}, references=first[1:])
    with pytest.raises(InputError, match="none of its sources"):
        evaluator.evaluate({"x": pairs}, references={"source": ["so so"], "reference": ["a b"]})


def test_a_systems_outputs_are_never_its_references(evaluator, data):
    pairs, first, _ = data
    pairs.assign(trg=first).to_csv("run.csv", index=False)
    found = evaluator.evaluate({"x": "run.csv"}, references="run.csv")
    assert scores(found) == sacrebleu(pairs["output"], first)
    with pytest.raises(InputError, match="--reference-column"):
        evaluator.evaluate({"x": pairs}, references=pairs)
    with pytest.raises(InputError, match="its own outputs"):
        evaluator.evaluate({"x": "run.csv"}, references="run.csv", reference_column="output")
    systems = {"x": pairs, "people": "src.txt:ref0.txt"}
    found = evaluator.evaluate(systems, references="ref0.txt")
    assert scores(found) == sacrebleu(pairs["output"], first)
    assert pd.isna(scores(found, "people")).all()


def test_references_are_joined_on_ids_and_never_on_the_wrong_target(evaluator, data):
    pairs, first, second = data
    numbered = pairs.assign(id=range(100, 125))
    by_id = numbered[["id"]].assign(mine=first)[::-1].reset_index(drop=True)
    found = evaluator.evaluate({"x": numbered}, references=by_id, reference_column="mine")
    assert scores(found) == sacrebleu(pairs["output"], first)
    both = [pairs[["source"]].assign(target=c, reference=second) for c in evaluator.classes]
    with pytest.raises(InputError, match="its target"):
        evaluator.evaluate({"x": pairs.drop(columns="target")}, references=pd.concat(both))


def test_g2_takes_accuracy_and_bleu_from_the_same_pairs(evaluator, data):
    pairs, first, _ = data
    pairs.loc[10:, "output"] = pairs["source"]
    found = evaluator.evaluate({"x": pairs}, references=[*first[:10], *[""] * (len(pairs) - 10)])
    accuracy, row = 100 * found.sentences["acc"][:10].mean(), found.systems.loc["x"]
    assert row["g2"] == pytest.approx((accuracy * row["ref_bleu"]) ** 0.5) and accuracy > 80
    assert f"up to {len(pairs) - 10} pairs without any" in found.table().note


@pytest.mark.parametrize(
    ("respell", "signed"),
    [
        (str.lower, "case:lc"),
        (str.upper, "case:lc"),
        (lambda text: " ".join(tokenize(text)), "detok:yes"),
        (lambda text: re.sub(r"([^\w\s])", r" \1 ", text), "detok:yes"),
    ],
    ids=["lower", "upper", "Treebank", "WordPiece"],
)
def test_case_and_tokenisation_are_evened_out(reviews, respell, signed):
    pairs = reviews().pairs
    written = "Well, " + pairs["output"].str.replace(" .", ", wasn't it, X-ray?")
    references = written.str.replace(" so ", " quite ")
    outputs = {"x": written, "y": written.map(respell)}
    systems = {name: pairs.assign(output=texts) for name, texts in outputs.items()}
    systems = {name: each.assign(source=written + " Hm") for name, each in systems.items()}
    found = evaluate_systems(None, systems, references=list(references), scorers="local")
    assert scores(found) == sacrebleu(written, list(references))
    assert scores(found, "y") == pytest.approx(scores(found), abs=0.1)
    assert signed in found.scorers["sacrebleu"]["ref_bleu"].split("for 'x'")[1]


@pytest.mark.parametrize(
    ("source", "output", "reference", "tokenizer"),
    [
        ("这里的渡轮真的很糟糕。", "这里的渡轮真的很迷人。", "这里的渡轮真的很舒适。", "zh"),
        (
            "このスープはまずいです。",
            "このスープはうまいです。",
            "このスープはおいしいです。",
            "char",
        ),
        ("อาหารร้านนี้แย่มาก", "อาหารร้านนี้ดีมาก", "อาหารร้านนี้อร่อยมาก", "char"),
    ],
)
def test_bleu_takes_the_tokeniser_that_the_script_needs(source, output, reference, tokenizer):
    found = evaluate_systems(
        None, {"x": [(source, output)]}, references=[reference], scorers="local"
    )
    expected = BLEU(tokenize=tokenizer).corpus_score([output], [[reference]]).score
    assert scores(found)[0] == pytest.approx(expected) and expected > 40
