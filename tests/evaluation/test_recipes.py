"""Recipes against plain library calls. The networks are tiny and random, but for `models`."""

import json

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import transformers
import yaml
from sentence_transformers import CrossEncoder, SentenceTransformer

from pivot_analysis import Evaluator, InputError, evaluate_systems
from pivot_analysis.evaluation.recipe import SHIPPED, load_recipe
from pivot_analysis.evaluation.scorers import hub, pretrained

CHRF = {"kind": "chrf"}


@pytest.fixture(scope="module")
def pairs():
    """Outputs with the case, spacing and failures that our own sets would even out."""
    sources = [f"Shut the {thing}, you fool" for thing in ("door", "gate", "lid", "box", "book")]
    outputs = ["PLEASE shut the door .", "Do n't leave  the gate open", "?!", "box " * 200, ""]
    first = [f"Please close the {source.split()[2][:-1]}." for source in sources]
    columns = {"source": sources, "output": outputs, "reference_1": first}
    return pd.DataFrame(columns).assign(reference_2="Could you shut it?")


def evaluate(pairs, recipe, **options):
    systems = {"x": pairs[["source", "output"]]}
    references = pairs.filter(regex="source|reference")
    return evaluate_systems(None, systems, scorers=recipe, references=references, **options)


def classified(model, texts, label):
    pipeline = transformers.pipeline("text-classification", str(model), device="cpu", top_k=None)
    rows = pipeline([text or "<s>" for text in texts], truncation=True, max_length=512)
    return np.array([{each["label"]: each["score"] for each in row}[label] for row in rows])


def cosines(model, first, second):
    encoder = SentenceTransformer(str(model))
    sides = (
        encoder.encode([t or "<s>" for t in s], normalize_embeddings=True) for s in (first, second)
    )
    return np.multiply(*sides).sum(axis=1)


def by_sacrebleu(metric, pairs):
    rows = zip(pairs["output"], pairs.filter(like="reference").to_numpy().tolist(), strict=True)
    return np.array([metric(output, references).score / 100 for output, references in rows])


@pytest.fixture
def stand_ins(tiny_models, monkeypatch):
    folders = {"LaBSE": tiny_models.encoder, "bleurt": tiny_models.sts}

    def find(name, revision):
        folder = next((f for key, f in folders.items() if key in name), tiny_models.classifier)
        return hub.Model(name, folder)

    monkeypatch.setattr(pretrained, "find_model", find)


def test_the_benchmarks_give_the_j_of_plain_library_calls(pairs, tiny_models, stand_ins):
    first_label = classified(tiny_models.classifier, pairs["output"], "LABEL_0")
    cosine = cosines(tiny_models.encoder, pairs["source"], pairs["output"])
    bleurt = CrossEncoder(str(tiny_models.sts)).predict(
        pairs[["source", "output"]].to_numpy().tolist()
    )
    expected = {
        "textdetox-2024": first_label * cosine * by_sacrebleu(sacrebleu.sentence_chrf, pairs),
        "paradetox-2024": first_label * bleurt * first_label,
    }
    for name, j in expected.items():
        for options in ({}, {"style_model": "another/classifier"}):
            found = evaluate(pairs, name, **options)
            assert found.sentences["j"].tolist() == pytest.approx(j.tolist(), abs=1e-5)
            row = found.to_dict()["systems"]["x"]
            assert (row["score"], row["failed"], row["cut"]) == (None, 3, 1)


def test_a_file_takes_the_best_reference_a_decision_and_a_column(pairs, tiny_models, tmp_path):
    model = str(tiny_models.classifier)
    recipe = {
        "style": {"kind": "classifier", "model": model, "label": "LABEL_1", "value": "decision"},
        "similarity": {
            "kind": "embedding",
            "model": str(tiny_models.encoder),
            "against": "references",
        },
        "fluency": {"kind": "column", "name": "mine"},
        "joint": "mean",
    }
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    mine = pairs[["source", "output"]].assign(mine=[0.1, 0.2, 0.3, 0.4, 0.5])
    found = evaluate(pairs, tmp_path / "recipe.yaml", scores=mine)
    both = [cosines(tiny_models.encoder, pairs[f"reference_{n}"], pairs["output"]) for n in (1, 2)]
    decision = classified(model, pairs["output"], "LABEL_1") > 0.5
    expected = (decision + np.max(both, axis=0) + mine["mine"]) / 3
    assert found.systems.loc["x", "j"] == pytest.approx(expected.mean(), abs=1e-5)
    with pytest.raises(InputError, match="--scores"):
        evaluate(pairs, recipe)


@pytest.mark.parametrize(
    ("config", "labels", "rude"),
    [
        ({"problem_type": "multi_label_classification"}, {"entailment": "rude"}, ["entailment"]),
        (
            {"problem_type": "multi_label_classification"},
            {0: "rude", 2: "rude"},
            ["contradiction", "neutral"],
        ),
        ({}, {"entailment": "rude"}, ["entailment"]),
    ],
)
def test_a_class_without_a_label_is_the_complement(
    pairs, tiny_models, tmp_path, config, labels, rude
):
    for path in tiny_models.nli.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    stored = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(stored | config))
    style = {"kind": "classifier", "model": str(tmp_path), "labels": labels}
    bleu = {"kind": "bleu", "against": "references"}
    found = evaluate(pairs, {"style": style, "similarity": CHRF, "fluency": bleu}, target="polite")
    expected = 1 - np.max([classified(tmp_path, pairs["output"], name) for name in rude], axis=0)
    assert found.sentences["style_score"].tolist() == pytest.approx(expected.tolist(), abs=1e-5)
    by_bleu = by_sacrebleu(sacrebleu.sentence_bleu, pairs)
    assert found.sentences["fluency_score"].tolist() == pytest.approx(by_bleu.tolist())


def test_an_unnamed_logit_is_not_guessed(pairs, tiny_models):
    options = {"style_model": str(tiny_models.sts), "target": "polite"}
    with pytest.raises(InputError, match="--style-labels"):
        evaluate(pairs, "local", **options)
    found = evaluate(pairs[:4], "local", style_labels={"LABEL_0": "rude"}, **options)
    polite = 1 - classified(tiny_models.sts, pairs["output"][:2], "LABEL_0")
    assert found.sentences["target_probability"][:2].tolist() == pytest.approx(polite, abs=1e-5)


def test_the_caption_and_the_methods_define_each_column_and_name_each_model(
    pairs, stand_ins, tmp_path
):
    found = evaluate(pairs, "textdetox-2024")
    found.save(tmp_path)
    measures = found.table().measures
    assert {"style_score", "fluency_score", "g2", "hm", "j", "cut"} <= set(measures)
    assert len(found.scorers["revisions"]) == 2
    for name in ("table.md", "table.tex", "methods.md", "methods.tex"):
        text = (tmp_path / name).read_text().replace("\\", "")
        assert all(f"{each.label}: {each.definition}" in text for each in measures.values())
        assert all(f"{model} at {at}" in text for model, at in found.scorers["revisions"].items())


def test_g2_and_hm_are_means_of_accuracy_and_corpus_bleu(generated):
    human, system = pd.read_csv(generated.human), pd.read_csv(generated.cg)
    references = human[["source"]].assign(reference=human["output"])
    found = evaluate_systems(generated.train, {"x": system}, scorers="local", references=references)
    acc, bleu, g2, hm = found.systems.loc["x", ["acc", "ref_bleu", "g2", "hm"]]
    assert [g2, hm] == pytest.approx([(100 * acc * bleu) ** 0.5, 2 / (0.01 / acc + 1 / bleu)])


def test_a_saved_evaluator_keeps_its_recipe(generated, tmp_path):
    recipe = {"style": {"kind": "panel"}, "similarity": CHRF, "fluency": {"kind": "perplexity"}}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(recipe))
    made, pairs = (
        Evaluator(generated.train, scorers=tmp_path / "mine.yaml"),
        pd.read_csv(generated.cg),
    )
    made.save(tmp_path / "saved")
    (tmp_path / "mine.yaml").unlink()
    sides = pairs["source"], pairs["output"], pairs["target"]
    assert Evaluator.load(tmp_path / "saved").score(*sides).equals(made.score(*sides))


@pytest.mark.parametrize("name", SHIPPED)
def test_a_copy_of_a_shipped_recipe_is_that_recipe(name):
    assert load_recipe(load_recipe(name).to_dict()) == load_recipe(name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fluency": None}, "lacks `fluency`"),
        ({"fluncy": CHRF}, "no key 'fluncy'"),
        ({"joint": "sum"}, "`joint` is one of"),
        ({"style": {"kind": "perplexity"}}, "style: needs a `kind`"),
        ({"style": {"kind": "classifier"}}, "lacks `model`"),
        ({"style": {"kind": "chrf", "model": "a/b"}}, "no key 'model'"),
        ({"style": {"kind": "chrf", "against": "reference"}}, "'source', 'references'"),
        ({"style": {"kind": "column", "name": [1]}}, "`name` cannot be"),
        ({"fluency": {"kind": "classifier", "model": "a/b"}}, "needs the `label`"),
    ],
)
def test_a_faulty_recipe_is_explained(change, message):
    with pytest.raises(InputError, match=message):
        load_recipe({"style": CHRF, "similarity": CHRF, "fluency": CHRF} | change)


@pytest.mark.models
def test_textdetox_with_toxic_bert_for_its_classifier(pairs):
    pairs, model = pairs[:4], "unitary/toxic-bert"
    found = evaluate(pairs, "textdetox-2024", style_model=model)
    expected = 1 - classified(model, pairs["output"], "toxic")
    expected *= cosines("sentence-transformers/LaBSE", pairs["source"], pairs["output"])
    expected *= by_sacrebleu(sacrebleu.sentence_chrf, pairs)
    assert found.systems.loc["x", "j"] == pytest.approx(expected.mean(), abs=1e-5)


def test_a_benchmark_guesses_no_single_logit_and_scores_no_other_target(
    pairs, stand_ins, tiny_models
):
    with pytest.raises(InputError, match="--style-labels"):
        evaluate(pairs, "textdetox-2024", style_model="one-logit-like-bleurt")
    with pytest.raises(InputError, match="scores every pair for 'neutral'"):
        evaluate(pairs, "textdetox-2024", target="toxic")
