"""Hybrids, kinds and samples, which need no parser."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import InputError, analyze_corpus, audit_systems
from pivot_analysis.audit.structure import install
from pivot_analysis.audit.structure.hybrids import hybrids
from pivot_analysis.audit.structure.run import StructureAudit, StructureOptions
from pivot_analysis.study.audits import rejudged_hybrids, structure_over_training

THINGS = ["soup", "room", "staff", "view", "bread", "music", "bill", "door"]
PLACES = ["here", "there", "today", "again", "inside"]
CASES = [(thing, place) for thing in THINGS for place in PLACES]
# No single word tells "not very" from "very not", but a bigram judge can.
FRAMES = {
    "neg": ["the {} was awful {} .", "the {} was not very much {} ."],
    "pos": ["the {} was great {} .", "the {} was very not much {} ."],
}
TRAIN = pd.DataFrame(
    [(f.format(*case), label) for label in FRAMES for f in FRAMES[label] for case in CASES],
    columns=["text", "label"],
)


def rewrites(source, output):
    return [(source.format(*case), output.format(*case), "pos") for case in CASES]


SYSTEMS = {
    "pivots": rewrites("my {} was awful {} .", "well , our {} was great {} ."),
    "order": rewrites("my {} was not very much {} .", "my {} was very not much {} ."),
    "copies": rewrites("my {} was awful {} .", "my {} was awful {} ."),
}


def audit(systems=SYSTEMS, train=TRAIN, **options):
    return audit_systems(train, systems, p0=0.7, f0=5, **options)


@pytest.fixture(scope="module")
def audited():
    return audit()


def test_hybrids_of_a_worked_pair():
    source, output = "the awful food was not hot", "the great meal was hot today"
    found = hybrids(source, output, {"awful", "great", "not"}, np.random.default_rng(0))
    assert found[0] == "the great food was hot"
    assert set(found[1].split()) == {"the", "awful", "meal", "was", "not", "hot", "today"}
    # Of the six edits, each control makes three.
    assert [len(set(text.split()) ^ set(source.split())) for text in found[2:]] == [3, 3]


def test_the_edits_that_carry_the_transfer_are_found(audited):
    shares = audited.systems[["successes", "pivot_edits_suffice", "other_edits_suffice"]]
    assert shares.loc["pivots"].tolist() == [40, 1, 0]
    assert shares.loc["order"].tolist() == [40, 0, 1]
    assert audited.systems.loc["pivots", "pivot_edits_suffice_chance"] < 0.7
    found = audited.to_dict()["systems"]
    assert found["pivots"]["p_chance"]["pivot_edits_suffice"] < 0.001
    assert (found["copies"]["successes"], found["copies"]["pivot_edits_suffice"]) == (0, None)


def test_another_judge_gives_its_own_verdict(audited):
    def judge(texts):
        return np.array([[0.5, "our" in text.split()] for text in texts])

    lexicons = audited.auditor.lexicon, audited.auditor.strong
    table = rejudged_hybrids(audited.pairs(), {"pivots": 30}, *lexicons, judge, 0)
    values = table.set_index("metric")["value"]
    assert set(table["system"]) == {"pivots"} and table["successes"].iloc[0] == 30
    assert (values["pivot_edits_suffice"], values["other_edits_suffice"]) == (0, 1)
    assert values["success_with_pivots"] == 1
    assert table["judged_pairs"].iloc[-1] == audited.systems["pairs"]["pivots"]


def test_a_model_that_stops_copying_shows_over_training(audited):
    steps = audited.pairs().assign(run="cg")
    steps["step"] = steps["system"].map({"copies": 1, "pivots": 2, "order": 3})
    table = structure_over_training(StructureAudit(audited.auditor, StructureOptions()), steps)
    assert table[["step", "kind_copy", "successes"]].to_numpy().tolist() == [
        [1, 1, 0],
        [2, 0, 40],
        [3, 0, 40],
    ]
    assert table["pivot_edits_suffice"][1:].tolist() == [1, 0]


def test_every_pair_has_a_kind():
    outputs = {
        "The soup was awful today.": "copy",
        "the soup was great today !": "pivot_swap",
        "the soup was today .": "pivot_swap",
        "the soup was awful today !": "unparsed",
        "today the soup was great .": "unparsed",
        "we never saw the manager at all": "low_overlap",
        "": "low_overlap",
    }
    found = audit({"x": [("the soup was awful today .", output, "pos") for output in outputs]})
    assert found.pairs()["kind"].tolist() == list(outputs.values())
    shares = found.systems.loc["x", ["kind_copy", "kind_pivot_swap", "kind_unparsed"]]
    assert shares.tolist() == pytest.approx([1 / 7, 2 / 7, 2 / 7])
    assert "tree_distance" not in found.systems and "kind_restructured" not in found.systems


def test_long_texts_that_share_only_common_words_have_low_overlap():
    random = np.random.default_rng(0)

    def document():
        return " ".join(f"w{i}" for i in random.integers(200, size=300))

    sources = [document() for _ in range(8)]
    systems = {
        "other": [(source, document(), "pos") for source in sources],
        "edited": [(source, source.replace("w19", "v19"), "pos") for source in sources],
    }
    found = audit(systems)
    assert found.systems["kind_low_overlap"].tolist() == [1, 0]


def test_large_systems_share_one_sample_whatever_their_order():
    pairs = [(f"soup {i} was awful", f"soup {i} was great", "pos") for i in range(2500)]
    found = audit({"a": pairs, "b": pairs[::-1]})
    assert found.systems[["pairs", "judged_pairs"]].to_numpy().tolist() == [[2500, 2000]] * 2
    assert found.samples["a"]["source"].tolist() == found.samples["b"]["source"].tolist()
    assert set(found.pairs()["kind"]) == {"pivot_swap"}


def test_a_lexicon_alone_gives_kinds_and_no_hybrids(tmp_path):
    analyze_corpus(TRAIN, p0=0.7, f0=5).save(tmp_path)
    found = audit_systems(None, SYSTEMS, lexicon=tmp_path / "lexicon.json")
    values = found.to_dict()["systems"]["copies"]
    assert (values["kind_copy"], values["pivot_edits_suffice"]) == (1, None)
    assert not values["masked_distance_beats_chance"]
    found.save(tmp_path / "audit")
    assert "This needs a judge" in (tmp_path / "audit/audit.html").read_text()


def test_masked_distance_is_no_evidence_when_chance_scores_as_well(pivots, generated, tmp_path):
    pairs = pd.read_csv(generated.cg)
    masked = [" ".join(f"z{i}" for i in range(len(text.split()) + 9)) for text in pairs["source"]]
    pairs.assign(output=masked).to_csv(tmp_path / "far.csv", index=False)
    systems = [f"near={generated.cg}", f"far={tmp_path / 'far.csv'}"]
    done = pivots(
        "audit", "--train", generated.train, *systems, "--out", tmp_path / "out", "--verbose"
    )
    assert "no evidence of kept structure for 'far':" in done.out
    assert "no evidence of kept structure for far:" in (tmp_path / "out/audit.html").read_text()


def test_examples_are_of_their_kind_and_stay_text_in_latex(tmp_path):
    odd = rewrites("my {} & 100% was awful {} .", "my {} & 100% was great {} .")
    found = audit({r"a_\b": odd, "c": [(source, source, "pos") for source, *_ in odd]})
    examples = found.examples()
    assert set(zip(examples["system"], examples["pair_kind"], strict=True)) == {
        (r"a_\b", "pivot_swap"),
        ("c", "copy"),
    }
    shared = examples[examples["group"] == "same_source"]
    assert shared.groupby("source").size().tolist() == [2, 2, 2]
    found.save(tmp_path)
    latex = (tmp_path / "examples.tex").read_text()
    assert r"Pivot swap & a\_\textbackslash{}b & my" in latex
    assert r"\& 100 \% was \textbf{great}" in latex


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parser": "xx_absent_sm"}, "python -m spacy download xx_absent_sm"),
        ({"parser": "./absent"}, "not a folder|needs spaCy"),
        ({"parser": ""}, "not a folder|needs spaCy"),
        ({"parsed_pairs": 10}, "needs a --parser"),
    ],
)
def test_a_missing_parser_is_an_error_that_says_what_to_do(options, message):
    with pytest.raises(InputError, match=message):
        audit(**options)


def test_without_spacy_the_extra_is_named(monkeypatch):
    monkeypatch.setattr(install, "find_spec", lambda name: None)
    assert install.fingerprint(install.ENGLISH) is None
    with pytest.raises(InputError, match=r"\[syntax\].* and then .*download en_core_web_sm"):
        audit(parser=install.ENGLISH)
