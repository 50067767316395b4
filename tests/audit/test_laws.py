"""The laws that an audit obeys whatever its input, each on seeded random corpora."""

import string
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pivot_analysis import audit_systems
from pivot_analysis.api.reading import read_training
from pivot_analysis.audit import sensitivity, summary
from pivot_analysis.audit.structure.run import StructureOptions
from pivot_analysis.audit.swap import _shared_sources, run_swap
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.systems import load_system
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import get_protocol
from pivot_analysis.study.audits import audit_tables

CYRILLIC = str.maketrans(string.ascii_lowercase, "яюэьщшчцхфутсрпонмлкизжедг")
SIDES = ("source", "output")


@pytest.fixture(scope="module", params=[0, 1])
def world(request):
    """A corpus, two systems and their audit. A third of the sources are training sentences."""
    rng = np.random.default_rng(request.param)
    words = ["".join(rng.choice(list("bdfgklmprstaeiou"), rng.integers(4, 8))) for _ in range(120)]
    leaning = rng.dirichlet(np.full(120, 1.5), 2)

    def sentence(label):
        return " ".join(rng.choice(words, rng.integers(6, 10), p=leaning[label], replace=False))

    def system(kept):
        outputs = [" ".join(s.split()[:kept] + sentence(1).split()[kept:]) for s in sources]
        return pd.DataFrame({"source": sources, "output": outputs, "target": "pos"})

    rows = [(sentence(i % 2), ["neg", "pos"][i % 2]) for i in range(500)]
    train = pd.DataFrame(rows, columns=["text", "label"])
    sources = [*train["text"][:40:2], *(sentence(0) for _ in range(40))]
    systems = {"a": system(5), "b": system(4)}
    with pytest.MonkeyPatch.context() as patch:  # The laws must also hold for samples.
        patch.setattr(summary, "MAX_CONTROL_PAIRS", 400)
        patch.setattr(sensitivity, "SAMPLED_PAIRS", 30)
        audit = audit_systems(train, systems)
        assert audit.systems["pivot_edits_suffice"].notna().all()
        yield SimpleNamespace(rng=rng, train=train, systems=systems, audit=audit, sentence=sentence)


def intervals(audit, system="a"):
    return audit.intervals.query("system == @system").set_index("metric")


def assert_same(audit, other):
    for table in ("intervals", "comparisons", "sweep"):
        assert_frame_equal(getattr(audit, table), getattr(other, table))


def with_outputs(world, change):
    systems = {
        n: pairs.assign(output=pairs["output"].map(change)) for n, pairs in world.systems.items()
    }
    return audit_systems(world.train, systems)


def test_1_the_order_of_rows_and_systems_changes_nothing(world):
    def shuffled(table):
        return table.sample(frac=1, random_state=world.rng)

    again = audit_systems(shuffled(world.train), {n: shuffled(world.systems[n]) for n in "ba"})
    assert_frame_equal(intervals(again), intervals(world.audit))
    assert again.signature == world.audit.signature
    for table in ("substitutions", "sweep"):
        ours, theirs = (
            getattr(each, table).query("system == 'a'") for each in (again, world.audit)
        )
        assert ours.to_csv(index=False) == theirs.to_csv(index=False)
    ours, theirs = again.comparisons, world.audit.comparisons
    assert ours["p"].tolist() == theirs["p"].tolist()
    assert ours["low"].tolist() == (-theirs["high"]).tolist()


def test_2_the_seed_moves_no_value(world):
    again = audit_systems(world.train, world.systems, seed=int(world.rng.integers(1, 99)))
    assert again.intervals["value"].equals(world.audit.intervals["value"])
    assert_frame_equal(again.sweep, world.audit.sweep)


def test_3_adding_a_system_moves_no_other(world):
    sources = world.train["text"][101:301:2]
    other = pd.DataFrame({"source": sources, "output": sources + " indeed", "target": "neg"})
    again = audit_systems(world.train, {"other": other, "a": world.systems["a"]})
    assert_frame_equal(intervals(again), intervals(world.audit))


def test_4_repeating_rows_narrows_no_interval(world):
    again = audit_systems(world.train, {n: pd.concat([p] * 3) for n, p in world.systems.items()})
    for table in ("intervals", "comparisons"):
        ours, theirs = (getattr(each, table).eval("high - low") for each in (again, world.audit))
        assert ours.tolist() == pytest.approx(theirs.tolist(), nan_ok=True)


@pytest.mark.parametrize(
    "change",
    [str.upper, lambda text: f" {text.replace(' ', '  ')} ", lambda t: f"{t[:2]} ##{t[2:]}"],
)
def test_5_case_spacing_and_tokenising_change_nothing(world, change):
    assert_same(with_outputs(world, change), world.audit)


def test_5_treebank_moses_and_wordpiece_spellings_are_no_edits():
    source = "I didn't like the \"x-ray\" (3.5 mm) at www.example.com, & it's bad."
    outputs = [
        "i did n't like the `` x-ray '' -LRB- 3.5 mm -RRB- at www.example.com , & it 's bad .",
        "i didn &apos;t like the &quot; x @-@ ray &quot; ( 3.5 mm ) at www.example.com , &amp; "
        "it &apos;s bad .",
        "i didn ' t like the \" x - ray \" ( 3 . 5 mm ) at www . example . com , & it ' s bad .",
    ]
    audit = audit_systems(None, {"m": [(source, output) for output in outputs]})
    assert audit.pairs()["copy"].all()


def test_6_another_alphabet_changes_nothing(world):
    train = world.train.assign(text=world.train["text"].str.translate(CYRILLIC))
    systems = {
        name: pairs.assign(**{side: pairs[side].str.translate(CYRILLIC) for side in SIDES})
        for name, pairs in world.systems.items()
    }
    assert_same(audit_systems(train, systems), world.audit)


def test_7_a_change_at_the_end_counts_as_it_does_at_the_start(world):
    middles = [" ".join(f"n{i}" for i in world.rng.permutation(3000)) for _ in range(3)]
    systems = {
        "start": [(f"awful {text}", f"truly great {text}") for text in middles],
        "end": [(f"{text} awful", f"{text} truly great") for text in middles],
    }
    found = audit_systems(None, systems).systems
    assert found.loc["start"].equals(found.loc["end"])
    assert found.loc["end", ["modified", "masked_distance"]].tolist() == [1.5, 1]


def test_8_damage_never_helps(world):
    assert_same(with_outputs(world, lambda text: f"Here is my rewrite:\n{text}"), world.audit)
    pairs = world.systems["a"]
    loop = f"{world.sentence(1)} " * 4
    damages = ["", "?!", "[ERROR]", "I will not rewrite that for you.", loop]
    rows = world.rng.permutation(len(pairs))[:20]
    damaged, blank = pairs.copy(), pairs.copy()
    damaged.loc[rows, "output"], blank.loc[rows, "output"] = damages * 4, ""
    found = audit_systems(world.train, {"damaged": damaged, "blank": blank}).systems
    assert found.loc["damaged"].equals(found.loc["blank"])
    assert found["failed"]["damaged"] == 20
    assert found["successes"]["damaged"] < world.audit.systems["successes"]["a"]


def test_9_the_workflow_the_command_and_the_api_agree(world, pivots, tmp_path):
    pairs = world.systems["a"].assign(source=lambda table: "to positive: " + table["source"])
    pairs.loc[:4, "output"] = "None"
    files = tmp_path / "train.csv", tmp_path / "a.csv"
    for table, path in zip((world.train, pairs), files, strict=True):
        table.to_csv(path, index=False)
    api = audit_systems(world.train, {"a": pairs})
    command = pivots("audit", "--train", *files, "--json").json
    assert command["systems"] == api.to_dict()["systems"]
    corpus = read_training(files[0], CorpusOptions(), 0).corpus
    methods = {"paper": Method(get_protocol("paper", balance="weight"))}
    settings = {"sweep": sensitivity.SWEEP_GRID, "examples": {"p0": 0.7, "f0": 5}}
    system = load_system("a", files[1], corpus.classes)
    tables, _ = audit_tables(corpus, [system], [], methods, settings, StructureOptions())
    assert_frame_equal(tables["summary"][list(api.intervals)], api.intervals)


def test_10_every_row_counts_once_or_is_reported(world):
    pairs = world.systems["a"].copy()
    skipped = world.rng.permutation(len(pairs))[:4]
    pairs.loc[skipped, "source"] = ""
    pairs.loc[::7, "output"] = "NaN"
    audit = audit_systems(world.train, {"a": pairs})
    assert list(audit.pairs()["output"]) == list(pairs["output"].drop(skipped))
    assert any("skipped 4 rows without a source" in warning for warning in audit.warnings)


def test_the_pivot_swap_depends_on_no_seed_and_no_order_of_words_or_rows(world):
    def success(train, seed):
        splits = {"train": train.loc[train.index < 400], "test": train.loc[train.index >= 400]}
        corpus = Corpus.from_texts({n: (rows["text"], rows["label"]) for n, rows in splits.items()})
        released = pd.DataFrame(columns=["system", "source", "target"])
        return run_swap(corpus, released, {"sentences": 40, "p0": 0.7, "f0": 3}, seed)[1]["value"]

    found = success(world.train, 0)
    assert found[0] > 0.5 > found[1]
    assert success(world.train.sample(frac=1, random_state=0), 1).tolist() == found.tolist()


@pytest.mark.parametrize(
    ("sets", "expected"),
    [
        ({"a": range(50, 250), "y": range(50), "z": range(50)}, range(50)),
        ({"a": range(50), "z": range(40, 90)}, range(90)),
    ],
)
def test_the_baseline_rewrites_the_test_sets_that_are_ranked(sets, expected):
    released = pd.DataFrame(
        {"system": name, "source": f"w{i}", "target": "good"} for name in sets for i in sets[name]
    )
    assert list(_shared_sources(released, ["good"])["source"]) == [f"w{i}" for i in expected]
