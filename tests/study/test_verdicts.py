"""Verdicts, claims and correlations, on results that are made up for the test."""

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pivot_analysis.datasets.records import Edition
from pivot_analysis.report.tables import TABLES
from pivot_analysis.study import claims
from pivot_analysis.study.correlation import correlate, correlation_points, correlations
from pivot_analysis.study.overview import overview_table
from pivot_analysis.study.published_values import published_values
from pivot_analysis.study.results import Results
from pivot_analysis.study.verdicts import _verdict, agrees, tally, verdict_table

KEY = {"item": "table2", "dataset": "yelp", "system": "cnn", "metric": "test_accuracy"}


def results(kind, accuracy):
    record = Edition("yelp", "Yelp", True, kind, kind)
    row = {"dataset": "yelp", "system": "cnn", "protocol": "", "split": "test", "subset": "all"}
    row |= {"value": accuracy, "low": accuracy - 0.002, "high": accuracy + 0.002}
    return Results({"yelp": record}, {"accuracy": pd.DataFrame([row])})


@pytest.mark.parametrize(
    ("kind", "accuracy", "verdict", "note"),
    [
        ("full", 0.9300, "reproduced", "inside"),
        ("full", 0.9390, "reproduced", "outside"),
        ("full", 0.9400, "differs", "outside"),
        ("reduced", 0.9296, "indicative", "not the paper's data"),
        ("stand-in", 0.5, "indicative", "stand-in"),
        ("user", 0.9296, "indicative", "own data"),
    ],
)
def test_only_the_papers_data_confirms_or_refutes(kind, accuracy, verdict, note):
    row = _verdict(results(kind, accuracy), {**KEY, "published": 92.96}, "")
    assert (row["verdict"], row["edition"]) == (verdict, kind) and note in row["note"]


@pytest.mark.parametrize(
    ("item", "published", "inside", "outside"),
    [
        ("table1", 554_000, 554_997, 555_000),
        ("table1", 10_000_000, 10_900_000, 9_999_999),
        ("table3", 8.89, 8.894, 8.9),
        ("figure5", 0.5, 0.52, 0.521),
    ],
)
def test_tolerances(item, published, inside, outside):
    assert agrees(item, "", published, inside) and not agrees(item, "", published, outside)


def histogram_run(released, with_other_bins):
    bar = {"dataset": "caption", "class": "humorous", "bin": 0.9, "low": 0.0, "high": 1.0}
    bars = [
        bar | {"protocol": p, "recall": r} for p, r in (("paper", 0.39), ("released", released))
    ]
    changed = bars[0] | {"setting": "histogram_bins", "value": "released"}
    tables = {"histogram": bars, "ablation_bars": [changed | {"recall": with_other_bins}]}
    edition = Edition("caption", "Caption", True, "full", "full")
    return Results({"caption": edition}, {n: pd.DataFrame(rows) for n, rows in tables.items()})


@pytest.mark.parametrize(
    ("released", "with_other_bins", "reason"),
    [
        (0.07, 0.08, "(histogram_bins = released), ours is 0.080"),
        (0.07, 0.2, "all the released code's settings together, ours is 0.070"),
        (0.2, 0.2, "cause unknown"),
    ],
)
def test_the_reason_for_a_difference(released, with_other_bins, reason):
    key = {"item": "figure5", "dataset": "caption", "system": "humorous", "metric": "recall_0.9"}
    run = histogram_run(released, with_other_bins)
    row = _verdict(run, key | {"published": 0.07}, "paper")
    assert row["verdict"] == "differs" and row["reason"].endswith(reason)
    assert (row["gap"], row["tolerance"]) == pytest.approx((0.32, 0.02))
    run.tables["reproduction"] = pd.DataFrame([row]).assign(extra=False)
    opening = " ".join(overview_table(run)["sentence"])
    assert "own data (Caption), we reproduce 0 of 1 published value by the printed" in opening


@pytest.mark.parametrize(("other", "bars"), [("differs", "all 2"), ("reproduced", "2 of the 3")])
def test_the_opening_says_how_many_reproduced_values_are_bars(other, bars):
    values = {"item": ["figure5", "figure5", "table2"], "verdict": ["reproduced"] * 2 + [other]}
    run = histogram_run(0.2, 0.2)
    run.tables["reproduction"] = pd.DataFrame(values).assign(protocol="paper", extra=False)
    assert f"({bars} in Figure 5)" in " ".join(overview_table(run)["sentence"])


@settings(max_examples=12)
@given(has_dev=st.booleans(), systems=st.sets(st.sampled_from(["CG", "CG (ours)", "CA (ours)"])))
@example(has_dev=False, systems={"CG", "CG (ours)"})
def test_a_published_value_counts_once_however_often_it_is_measured(has_dev, systems):
    about = {"dataset": "yelp", "reason": "", "failure": ""}
    runs = [
        about | {"system": name, "role": name[:2], "system_kind": "ours" if name[2:] else "model"}
        for name in ["CA", *sorted(systems)]
    ]
    tables = {"health": [about | {"dev_from_train": not has_dev}], "systems": runs}
    run = Results({}, {name: pd.DataFrame(rows) for name, rows in tables.items()})
    run.tables["reproduction"] = verdict_table(run)
    totals = {protocol: counts.total() for protocol, counts in tally(run).items()}
    assert totals["paper"] == totals["released"] == len(published_values()) - totals[""]
    is_repeated = not has_dev or "CA (ours)" in systems or {"CG", "CG (ours)"} <= systems
    assert (len(run.tables["reproduction"]) > sum(totals.values())) == is_repeated


@pytest.mark.parametrize("kind", ["user", "llm", "human"])
def test_a_users_dataset_lists_their_systems_and_no_published_column(kind):
    systems = pd.DataFrame(
        [{"dataset": "yelp", "system": "mine", "role": "", "system_kind": kind}]
    ).assign(status="ok", own=True, failure="")
    run = Results({"yelp": Edition("yelp", "Yelp", True, "user", "user")}, {"systems": systems})
    table = TABLES["table4"](run).for_readers()
    assert not run.is_about_the_paper and [row["", "system"] for row in table.rows] == ["mine"]
    assert table.headings[3] == "share ours (paper protocol)"


def test_every_published_value_has_a_row_and_none_stands_in_for_a_measurement():
    table = verdict_table(
        Results({"yelp": Edition("yelp", "Yelp", False, "", "", reason="why")}, {})
    )
    assert len(published_values()) == 151 + 80 == len(table.groupby(list(KEY)))
    assert set(table["verdict"]) == {"not measured"} and table["measured"].isna().all()
    assert table.loc[table["dataset"] == "yelp", "note"].str.endswith("why").all()


def test_figure_3_from_the_published_accuracies():
    table = correlations(correlation_points(Results({}, {})).query("classifier != 'logistic'"))
    pivot, cnn = table[table["scope"] == "headline"].to_dict("records")
    assert (pivot["points"], pivot["p_by_dataset"]) == (18, 904 / 40320)
    assert (pivot["r"], pivot["p"]) == (
        pytest.approx(0.649, abs=5e-4),
        pytest.approx(0.0036, abs=5e-5),
    )
    assert (pivot["r_of_means"], cnn["r_of_means"]) == pytest.approx((0.775, 0.936), abs=5e-4)


def test_stand_ins_stay_out_of_the_headline():
    points = pd.DataFrame(
        {"dataset": list("abcd"), "accuracy": [1, 2, 3, 4], "success": [1, 2, 3, -9]}
    )
    points = points.assign(
        kind=["full"] * 3 + ["stand-in"], rates="", accuracies="", classifier="", protocol=""
    )
    found = correlations(points).set_index("scope")["r"]
    assert found["headline"] == pytest.approx(1) and found["all"] == correlate(points)["r"] < 0


@pytest.mark.parametrize(
    ("kinds", "holds", "outcome", "verdict"),
    [
        (["full", "full"], [True, True], "holds", "reproduced"),
        (["full", "full"], [True, False], "holds in part", "differs"),
        (["full", "reduced"], [False, False], "does not hold", "indicative"),
        (["synthetic", "synthetic"], [True, True], "holds", "not measured"),
        (["user", "user"], [True, True], "holds", "not measured"),
        (["full", "stand-in"], [True, False], "holds", "reproduced"),
    ],
)
def test_a_claim_can_fail(kinds, holds, outcome, verdict):
    cases = pd.DataFrame({"kind": kinds, "holds": holds}).assign(claim=1, by="", protocol="paper")
    table = claims.claim_table(cases)
    assert table[["outcome", "verdict"]].to_numpy().tolist() == [
        [outcome, verdict],
        *[["no data", "not measured"]] * 3,
    ]


@pytest.mark.parametrize(("distance", "outcome"), [(0.2, "holds"), (0.29, "does not hold")])
def test_the_third_claim_by_tree_distance(distance, outcome):
    values = {"tree_distance": distance, "tree_distance_noise": 0.1, "tree_distance_chance": 0.9}
    values |= {"same_tree": 0.4, "same_tree_noise": 0.8}
    audit = pd.DataFrame({"metric": list(values), "value": list(values.values())}).assign(
        low=distance - 0.02, high=distance + 0.02, p_chance=0.0, role="CG", system="CG"
    )
    audit = audit.assign(dataset="yelp", edition="full", kind="full", protocol="paper")
    cases = claims.claim_cases(Results({}, {"audit": audit}))
    verdicts = claims.claim_verdicts(claims.claim_table(cases), cases)
    notes = verdicts.drop_duplicates("metric").set_index("metric")["note"]
    assert notes["claim_3_tree_distance"].startswith(f"{outcome}:")
    assert notes["claim_3"].startswith("no data")
