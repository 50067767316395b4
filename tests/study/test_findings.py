"""Findings are computed from results, so other results change them."""

import pandas as pd
import pytest

from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.prepare import prepare
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.stop_words import fetch_stop_words
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import get_protocol
from pivot_analysis.study.controls import label_leak
from pivot_analysis.study.findings import add_rejudged, finding_tables
from pivot_analysis.study.results import Results


def outcomes(**tables):
    frames = {name: pd.DataFrame(rows) for name, rows in tables.items()}
    return finding_tables(Results({}, frames))[0].set_index("finding")["outcome"]


def test_without_results_nothing_is_found():
    assert outcomes().tolist() == ["no data"] * 9


@pytest.mark.parametrize(("significant", "outcome"), [(0, "found"), (500, "not found")])
def test_shuffled_labels(significant, outcome):
    row = {"dataset": "x", "protocol": "paper", "labels": "shuffled", "p0": 0.7, "pivots": 900}
    rows = [row | {"f0": f0, "significant": significant} for f0 in (1, 10, 100)]
    assert outcomes(shuffled=rows)[7] == outcome


def by_difficulty(system, low):
    row = {"dataset": "x", "system": system, "protocol": "paper", "low": low, "high": 0.4}
    values = {"success_with_pivots": 0.9, "success_without_pivots": 0.7, "difficulty_gap": 0.2}
    return pd.DataFrame([row | {"metric": key, "value": value} for key, value in values.items()])


def test_the_gap_must_be_clear_and_a_pretrained_judge_has_its_own_say():
    systems = pd.DataFrame({"system": ["CG", "People", "Other"], "role": ["CG", "", ""]})
    systems = systems.assign(dataset="x", failure="", system_kind=["released", "human", "released"])
    audit = pd.concat([by_difficulty(name, 0.1) for name in systems["system"]]).assign(role="")
    results = Results({}, {"systems": systems, "audit": audit})
    add_rejudged(results, [pd.DataFrame(), by_difficulty("CG", -0.1).assign(judge="a model")])
    found = results.tables["findings"].set_index("finding")
    assert found.loc[[9, 10], ["passed", "cases"]].to_numpy().tolist() == [[2, 2], [0, 1]]
    assert results.one("finding_cases", finding=10)["evidence"] == (
        "success 90.0% with strong pivots and 70.0% without; a gap of 20.0 points "
        "(-10.0 to 40.0), by a model"
    )


def test_the_label_token_brings_politics_to_its_published_accuracy(mirror, tmp_path):
    sources = Sources(cache=tmp_path, mirror=mirror, offline=True)
    corpus = prepare(choose_edition("politics", {"edition": "reduced"}, sources), {}, sources)
    words = frozenset(fetch_stop_words("authors", sources).words)
    leak = label_leak(Method(get_protocol("released"), stop_words=words), corpus).assign(
        dataset="politics"
    )
    assert leak["top_bar"].tolist() == pytest.approx([0.69, 1.0], abs=0.01)
    assert outcomes(leak=leak)[4] == "found"
    assert outcomes(leak=leak.assign(dev_accuracy=0.9))[4] == "not found"


def test_a_misspelt_table_or_column_is_an_error():
    results = Results({}, {"swap": pd.DataFrame({"rewrite": ["copy"]})})
    assert results.rows("leak") == [] and results.rows("swap", rewrite="swap") == []
    with pytest.raises(KeyError, match="'swaps' is not a result table"):
        results.rows("swaps")
    with pytest.raises(KeyError, match="rewrites"):
        results.rows("swap", rewrites="copy")
