"""An audit agrees with itself, and counts no residue as an edit. test_laws.py has the laws."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import audit_systems

RANDOM = np.random.default_rng(0)
LEANING = RANDOM.dirichlet(np.full(60, 2.0), 2)


def sentence(label):
    return " ".join(f"w{i}" for i in RANDOM.choice(60, 7, p=LEANING[label]))


TRAIN = pd.DataFrame(
    [(sentence(i % 2), ["neg", "pos"][i % 2]) for i in range(600)], columns=["text", "label"]
)
SOURCES = [sentence(0) for _ in range(60)]
PAIRS = pd.DataFrame(
    {
        "source": SOURCES,
        "output": [" ".join(s.split()[:5] + sentence(1).split()[:2]) for s in SOURCES],
        "target": "pos",
    }
)


@pytest.fixture(scope="module")
def audit():
    return audit_systems(TRAIN, {"a": PAIRS})


def test_the_sweep_agrees_with_an_audit_at_its_thresholds(audit):
    swept = audit.sweep.set_index(["p0", "f0"])["pivot_share"]
    fixed = audit_systems(TRAIN, {"a": PAIRS}, p0=0.7, f0=10)
    assert swept[0.7, 10] == fixed.systems["pivot_share"]["a"] < swept[0.5, 10]


def test_a_system_has_one_chance_level_in_the_sweep_and_beside_it():
    both = audit_systems(TRAIN, {"first": PAIRS[:25], "second": PAIRS}, p0=0.5, f0=10)
    swept = both.sweep.set_index(["system", "p0", "f0"])["pivot_share_chance"]
    assert swept["second", 0.5, 10] == pytest.approx(both.systems["pivot_share_chance"]["second"])


def test_every_measure_is_tested_and_a_difference_survives_many_systems():
    copies = PAIRS.assign(output=SOURCES)
    audit = audit_systems(TRAIN, {"a": PAIRS} | {f"copy {i}": copies for i in range(15)})
    tests = audit.comparisons.query("a == 'a' and b == 'copy 0'").set_index("metric")
    assert tests["p_holm"]["copy_rate"] < 1e-6
    measured = {m for m in audit.systems.loc["copy 0"].dropna().index if not m.endswith("_chance")}
    measured &= set(audit.intervals["metric"])
    assert measured - set(tests.index) == {"sentence_length"}


def test_clean_outputs_get_no_warning_and_can_be_pickled(audit):
    assert audit.warnings == []
    assert pickle.loads(pickle.dumps(audit)).to_dict() == audit.to_dict()


@pytest.mark.parametrize("tokenizer", ["default", "whitespace"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda source, output: f"<pad> {output} </s>",
        lambda source, output: output.replace(" ", " <pad> ", 1),
        lambda source, output: "**" + output.replace(" ", "** ", 1),
        lambda source, output: output.replace("w", "w@@ ", 1),
        lambda source, output: output.replace("w", "▁w"),
        lambda source, output: output.replace("w", "Ġw"),
        lambda source, output: f"<think> swap it </think> {output}",
        lambda source, output: str([output]),
        lambda source, output: output.replace("w", "w ", 1),
        lambda source, output: f"rewrite {source} answer: {output}",
    ],
)
def test_residue_is_no_edit(audit, damage, tokenizer):
    pairs = PAIRS.assign(output=list(map(damage, PAIRS["source"], PAIRS["output"])))
    again = audit_systems(TRAIN, {"a": pairs}, p0=0.7, f0=5, tokenizer=tokenizer)
    assert again.pairs()["modified"].tolist() == audit.pairs()["modified"].tolist()


def test_systems_with_other_sources_get_one_warning():
    audit = audit_systems(TRAIN, {"a": PAIRS, "b": PAIRS[::-1], "c": PAIRS[:40]}, p0=0.7, f0=5)
    (warning,) = audit.warnings
    assert "'a', 'b' (60 pairs); 'c' (40 pairs)" in warning
    assert audit.comparisons.groupby(["a", "b"])["pairs"].first().tolist() == [60, 40, 40]
