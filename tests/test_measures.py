"""A measure is declared once, and pairs alone are enough for those that need no classes."""

import re
from pathlib import Path

import pandas as pd
import pytest

from pivot_analysis import audit_systems, evaluate_systems
from pivot_analysis.audit import measures as of_audit
from pivot_analysis.evaluation import measures as of_evaluation
from pivot_analysis.measures import Measure

DOCS = Path(__file__).parents[1] / "docs"
DEFINITION = "How many times longer the outputs are."


def audit_measures():
    groups = ("EDITS", "DETAILS", "TREES", "HYBRIDS", "DIFFICULTY", "KINDS")
    return {key: each for group in groups for key, each in getattr(of_audit, group).items()}


def manual_list(measures):
    """The manual's entries. Its introduction covers the numbered distances."""
    arrows = {"higher": " ↑", "lower": " ↓", None: ""}
    return "\n".join(
        f"- `{m.key}` ({m.label}{arrows[m.better]}): {m.definition}"
        + (f" Needs {m.needs}." if m.needs else "")
        for m in measures.values()
        if not re.fullmatch(r"distance_[1-9]", m.key)
    )


@pytest.fixture
def run(pivots, generated, tmp_path):
    def with_files(*command):
        systems = [f"ca={generated.ca}", f"human={generated.human}"]
        done = pivots(
            *command, "--train", generated.train, *systems, "--out", tmp_path, "--verbose"
        )
        assert done.status == 0, done.err
        texts = [
            path for path in tmp_path.iterdir() if path.suffix not in (".png", ".pdf", ".parquet")
        ]
        return {"terminal": done.out} | {path.name: path.read_text() for path in texts}

    return with_files


def test_a_new_measure_of_an_evaluation_is_in_every_view(run, generated, monkeypatch, tmp_path):
    def lengths(pairs):
        return pairs["output"].str.len(), pairs["source"].str.len()

    growth = Measure("growth", "Growth", DEFINITION, column="output", per_pair=lengths)
    monkeypatch.setitem(of_evaluation.LEADERBOARD, "growth", growth)
    views = run("evaluate", "--scorers", "local")
    views["manual"] = manual_list(of_evaluation.all_measures())
    outputs, sources = lengths(pd.read_csv(generated.ca))
    value = f"{outputs.sum() / sources.sum():.3f}"
    for name in ("terminal", "evaluation.html", "table.tex", "table.md"):
        assert "Growth" in views[name] and value in views[name], name
    for name in ("evaluation.html", "table.tex", "table.md", "methods.md", "methods.tex", "manual"):
        assert DEFINITION in views[name], name
    for name in (
        "evaluation.json",
        "leaderboard.csv",
        "intervals.csv",
        "comparisons.csv",
        "table.csv",
    ):
        assert "growth" in views[name], name


def test_a_new_measure_of_an_audit_is_in_every_view(run, monkeypatch):
    def lengths(edits):
        return edits["output_length"], edits["source_length"]

    growth = Measure("growth", "Growth", DEFINITION, column="output_length", per_pair=lengths)
    monkeypatch.setitem(of_audit.EDITS, "growth", growth)
    views = run("audit")
    assert views["terminal"].count("Growth") == 2  # its values, and its paired tests
    assert DEFINITION in views["audit.html"] and DEFINITION in manual_list(audit_measures())
    assert all("growth" in views[name] for name in ("audit.json", "systems.csv", "comparisons.csv"))


@pytest.mark.parametrize("measures", [of_evaluation.all_measures, audit_measures])
def test_the_manual_lists_the_declared_measures(measures):
    listed = manual_list(measures())
    assert listed in (DOCS / "measures.md").read_text(), f"docs/measures.md should hold:\n{listed}"


@pytest.mark.parametrize(
    ("call", "options", "same", "absent"),
    [
        (audit_systems, {}, ["copy_rate", "modified", "masked_distance"], ["pivot_share"]),
        (
            evaluate_systems,
            {"scorers": "local"},
            ["bleu", "chrf", "retention_names"],
            ["acc", "j", "score"],
        ),
    ],
)
def test_pairs_are_enough(generated, tmp_path, call, options, same, absent):
    systems = {"ca": pd.read_csv(generated.ca), "human": pd.read_csv(generated.human)}
    trained = call(generated.train, systems, **options)
    alone = call(None, {n: pairs.drop(columns="target") for n, pairs in systems.items()}, **options)
    names = list(systems)
    assert alone.systems.loc[names, same].equals(trained.systems.loc[names, same])
    assert alone.systems[absent].isna().all(axis=None)
    assert set(same) <= set(alone.comparisons["metric"])
    assert sum("--train" in warning for warning in alone.warnings) == 1
    assert alone.save(tmp_path) and alone.plot().axes
