"""Tree distances with a real parser."""

import pickle
import shutil

import pandas as pd
import pytest

from pivot_analysis import InputError, audit_systems
from pivot_analysis.audit.structure import parser as parsers
from pivot_analysis.audit.structure.install import locate

THINGS = ["soup", "steak", "salad", "bread", "cake", "fish", "pasta", "pie", "rice", "chicken"]
TRAIN = pd.DataFrame(
    [
        (frame.format(thing, word), label)
        for label, word in (("neg", "awful"), ("pos", "great"))
        for frame in ("the {} was {} .", "what a {1} {0} we had at this place last night !")
        for thing in THINGS
    ],
    columns=["text", "label"],
)
ACTIVE = "the chef cooked the awful {} ."
PLANTED = {
    "copy": (ACTIVE, ACTIVE, "copy"),
    "antonym": (ACTIVE, "The chef cooked the great {}!", "pivot_swap"),
    "synonym": (ACTIVE, "the chef prepared the terrible {} .", "reworded"),
    "voice": (ACTIVE, "the awful {} was cooked by the chef .", "restructured"),
    "clause order": (
        "we left because the {} was awful .",
        "because the {} was awful , we left .",
        "restructured",
    ),
    "other": (ACTIVE, "come early if you want to find parking on weekends .", "low_overlap"),
}
SYSTEMS = {
    name: [(source.format(thing), output.format(thing), "pos") for thing in THINGS]
    for name, (source, output, _) in PLANTED.items()
}


def audit(systems, parser, **options):
    return audit_systems(TRAIN, systems, parser=parser, p0=0.7, f0=5, **options)


@pytest.fixture(scope="module")
def audited(english):
    return audit(SYSTEMS, english)


def test_a_change_of_voice_or_clause_order_is_found_and_a_synonym_is_not(audited):
    kinds = audited.pairs().groupby("system")["kind"].agg(set)
    assert kinds.to_dict() == {name: {kind} for name, (*_, kind) in PLANTED.items()}
    table = audited.systems
    assert table.loc[["antonym", "synonym"], "tree_distance"].max() < 0.05
    assert table.loc[["voice", "clause order"], "tree_distance"].min() > 0.25
    assert table.loc[["voice", "clause order"], "same_tree"].tolist() == [0, 0]
    tests = audited.comparisons.set_index(["a", "b", "metric"])
    assert tests.loc[("synonym", "voice", "tree_distance"), "p"] < 0.01


def test_the_json_has_both_anchors_and_counts_copies_apart(audited):
    found = pickle.loads(pickle.dumps(audited)).to_dict()
    voice, copy = found["systems"]["voice"], found["systems"]["copy"]
    assert voice["tree_distance_noise"] < 0.2 < voice["tree_distance_chance"]
    for name in ("tree_distance", "same_tree", "pos_distance"):
        assert {name, f"{name}_noise", f"{name}_chance"} <= set(voice["intervals"])
        assert name in voice["p_chance"] and copy[name] is None
    assert copy["kind_copy"] == 1 and "|parser:en_core_web_sm-" in found["signature"]
    assert not [warning for warning in found["warnings"] if "parser" in warning]


def test_the_page_and_the_latex_show_trees(audited, markup_shown, tmp_path):
    audited.save(tmp_path)
    page = (tmp_path / "audit.html").read_text()
    assert '<svg class="tree"' in page and ">auxpass</text>" in page
    assert markup_shown(tmp_path / "audit.html") == []
    assert "ROOT(nsubjpass(det amod) auxpass agent(pobj(det)))" in (
        (tmp_path / "examples.tex").read_text()
    )


def test_each_distinct_sentence_of_a_sample_is_parsed_once(english, monkeypatch):
    seen, convert = [], parsers._as_parse
    monkeypatch.setattr(parsers, "_as_parse", lambda doc: seen.append(doc.text) or convert(doc))
    found = audit({"a": SYSTEMS["voice"], "b": SYSTEMS["voice"][::-1]}, english, parsed_pairs=4)
    assert len(seen) == len(set(seen)) and sum("cooked by" in text for text in seen) == 4
    assert found.systems["parsed_pairs"].tolist() == [4, 4]
    kinds = found.pairs()["kind"].value_counts().to_dict()
    assert kinds == {"unparsed": 12, "restructured": 8}


def test_long_documents_are_compared_in_passages(english):
    filler = " ".join(f"we ordered the {thing} at noon ." for thing in THINGS)
    source, output = (f"{filler} {side.format('soup')}" for side in PLANTED["voice"][:2])
    huge = f"{filler} " * 100
    systems = {
        "late": [(source, output, "pos")],
        "huge": [(huge, huge + "it was great", "pos")] * 3,
    }
    found = audit(systems, english, parsed_pairs=50)
    assert found.pairs()["kind"][0] == "restructured"
    assert 0 < found.systems.loc["late", "tree_distance"] < 0.2
    assert found.systems.loc["huge", "parsed_pairs"] == 1
    assert found.systems.loc["huge", "same_tree"] == 0, "a change at the very end counts"


def test_the_trees_of_text_in_another_language_are_withheld(english, tmp_path):
    pairs = [(f"le plat numéro {i} était très mauvais", f"plat {i} bon", "pos") for i in range(20)]
    found = audit({"french": pairs, "english": SYSTEMS["voice"]}, english)
    trees = found.systems.filter(regex="tree|pos_distance|reworded|restructured")
    assert trees.loc["french"].isna().all() and trees.loc["english"].notna().all()
    assert set(found.pairs().query("system == 'french'")["kind"]) <= {"unparsed", "low_overlap"}
    assert any(w.startswith("french: the trees are withheld") for w in found.warnings)
    found.save(tmp_path)


def test_a_folder_is_the_same_parser_as_its_name(english, pivots, generated):
    arguments = ["audit", "--train", generated.train, f"x={generated.ca}", "--parsed-pairs", 20]
    by_name, by_folder = (pivots(*arguments, "--parser", m) for m in (english, locate(english)))
    assert by_name.out == by_folder.out and "word swap" in by_name.out


def test_a_pipeline_of_another_language_uses_its_own_tokens(english, tmp_path):
    import spacy

    french, trained = spacy.blank("fr"), spacy.load(english)
    for name in ("tok2vec", "tagger", "parser"):
        french.add_pipe(name, source=trained)
    french.to_disk(tmp_path)
    parser = parsers.Parser(tmp_path)
    assert parser.split("L'eau est bonne!") == ("l'", "eau", "est", "bonne", "!")
    assert parser.split("很好吃") == ("很好吃",)  # Our own tokeniser's cuts are undone.


def test_a_pipeline_that_cannot_parse_is_refused(english, tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(InputError, match="no dependency labels"):
        audit(SYSTEMS, tmp_path / "blank")
    shutil.copytree(locate(english), tmp_path / "damaged")
    (tmp_path / "damaged/parser/model").write_bytes(b"cut short")
    with pytest.raises(InputError, match="cannot be loaded"):
        audit(SYSTEMS, tmp_path / "damaged")


def test_yelps_systems_lie_in_order_between_the_anchors(english, real_file):
    dev = [real_file(f"shen:data/yelp/sentiment.dev.{k}").read_text().splitlines() for k in (0, 1)]
    train = {
        "text": dev[0][:4000] + dev[1][:4000],
        "label": ["negative"] * 4000 + ["positive"] * 4000,
    }
    li = "li:evaluation/outputs/yelp/sentiment.test.{}.{}"
    lines = real_file("dast:samples/imdb_yelp/ControlGen/yelp_1e0_step73000_transfer.txt")
    systems = {
        "CG": [tuple(line.split("\t")[::2]) for line in lines.read_text().splitlines()],
        "CA": [real_file(li.format(k, "mit")) for k in (0, 1)],
        "RetrieveOnly": [real_file(li.format(k, "retrieval")) for k in (0, 1)],
    }
    found = audit_systems(
        train,
        systems,
        parser=english,
        parsed_pairs=300,
        p0=0.7,
        f0=5,
        labels={"0": "negative", "1": "positive"},
    )
    rows = found.intervals.set_index(["system", "metric"])
    order = rows.loc[
        [
            ("CG", "tree_distance_noise"),
            *((name, "tree_distance") for name in ("CG", "CA")),
            ("CA", "tree_distance_chance"),
        ]
    ]
    assert (order["high"].to_numpy()[:-1] < order["low"].to_numpy()[1:]).all()
    retrieved = found.systems.loc["RetrieveOnly"]
    assert retrieved["tree_distance"] > 0.85 * retrieved["tree_distance_chance"]
