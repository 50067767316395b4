"""Our own runs of CG and CA among the verdicts, the claims and the tables, on made-up results."""

import pandas as pd
import pytest

from pivot_analysis.datasets.records import Edition
from pivot_analysis.report.figures import sentences, systems
from pivot_analysis.report.table_files import to_text
from pivot_analysis.report.tables import TABLES, comparison_text
from pivot_analysis.study.claims import claim_cases
from pivot_analysis.study.published_values import published_values
from pivot_analysis.study.reasons import operating_points
from pivot_analysis.study.results import Results
from pivot_analysis.study.verdicts import _verdict, _with_extras

OTHER_METRICS = [
    *("modified_share", "sentence_length", "masked_distance", "masked_distance_share"),
    *("pivot_share_chance", "masked_distance_chance"),
    *(f"distance_{distance}" for distance in (*range(7), "over_6")),
]
SYSTEMS = pd.DataFrame(
    [
        ("yelp", "CA", "model", "CA", "CA", "", 4.5, 0.37),
        ("yelp", "CA at another setting", "model", "", "CA", "", 1.4, 0.69),
        ("yelp", "Another model", "model", "", "", "", 1.61, 0.2),
        ("yelp", "CA (ours)", "ours", "CA", "CA", "", 4.8, 0.36),
        ("gender", "CG (ours)", "ours", "CG", "CG", "", 1.0, 0.8),
        ("gender", "CA (ours)", "ours", "CA", "CA", "it has collapsed", 5.6, 0.1),
        ("caption", "CA", "model", "CA", "CA", "", 7.1, 0.13),
    ],
    columns=["dataset", "system", "system_kind", "role", "model", "failure", "words", "share"],
).assign(status="ok", own=False, edition="reduced", kind="reduced")


def made_up(*checks):
    """Results with `SYSTEMS`, and checks of CA on Yelp, each as its changes to a plain one."""
    audit = [
        {**system, "protocol": protocol, "metric": metric, "value": value}
        for system in SYSTEMS.to_dict("records")
        for protocol in ("paper", "released")
        for metric, value in {
            "modified": system["words"],
            "pivot_share": system["share"],
            **dict.fromkeys(OTHER_METRICS, 0.1),
        }.items()
    ]
    audit = pd.DataFrame(audit).assign(low=0.0, high=9.0, pairs=100, p0=0.7, f0=1, p_chance=0.0)
    health = pd.DataFrame({"dataset": ["yelp", "gender"], "test_length": [8.9, 18.3]})
    tables = {"systems": SYSTEMS, "audit": audit, "health": health}
    if checks:
        plain = {"dataset": "yelp", "run": "ca", "protocol": "paper", "warmup": False, "flags": ""}
        plain |= {"step": 250, "modified": 1.6, "pivot_share": 0.5}
        tables["checks"] = pd.DataFrame([plain | check for check in checks])
    names = ("yelp", "gender", "caption")
    editions = {name: Edition(name, name.title(), True, "reduced", "reduced") for name in names}
    results = Results(editions, tables)
    tables["operating_points"] = operating_points(results)
    return results


def verdicts(results, dataset):
    published = published_values().query("dataset == @dataset and system in ('CG', 'CA')")
    return pd.DataFrame(
        _verdict(results, key, "paper")
        for row in published.to_dict("records")
        for key in _with_extras(results, row)
    )


def test_our_runs_measure_the_values_that_no_released_run_does():
    table = verdicts(made_up(), "gender")
    assert len(table) == 26 and table["measured"].notna().all()
    flagged = table["note"].str.contains("no evidence for any claim: it has collapsed")
    assert flagged.tolist() == (table["system"] == "CA (ours)").tolist()


def test_a_run_that_failed_carries_no_claim():
    cases = claim_cases(made_up()).query("dataset == 'gender'")
    assert set(cases["system"]) == {"CG (ours)"}
    reasons = verdicts(made_up(), "gender").query("system == 'CA (ours)'")["reason"]
    assert reasons.str.startswith("no unflagged run of CA").all()


@pytest.mark.parametrize(
    ("check", "nearest"),
    [
        ({}, "CA (ours) at step 250, on dev gives 50.00"),
        ({"modified": 1.9, "pivot_share": 0.7233}, "CA at another setting gives 69.00"),
        ({"warmup": True}, "CA at another setting"),
        ({"flags": "collapsed"}, "CA at another setting"),
        ({"run": "ca-no-adversary"}, "CA at another setting"),
        ({"protocol": "released"}, "CA at another setting"),
    ],
)
def test_the_nearest_run_goes_by_modified_words_and_replaces_no_verdict(check, nearest):
    table = verdicts(made_up(check), "yelp").set_index(["system", "metric"])
    row = table.loc["CA", "pivot_percent"]
    assert row["reason"].startswith(f"nearest unflagged run: {nearest}")
    assert "chosen for its" in row["reason"]
    assert (row["measured"], row["verdict"]) == (pytest.approx(37), "indicative")


@pytest.mark.parametrize("number", [3, 4, 5, 6])
def test_the_papers_tables_hold_its_datasets_and_no_missing_cell(number):
    text = to_text(TABLES[f"table{number}"](made_up()).for_readers()).to_markdown()
    assert "Caption" not in text and "missing" not in text
    assert "CA (ours), flagged" in text and "no outputs of CG on Yelp" in text
    assert {3: "5.60", 4: "56.09", 5: "51.18", 6: "9.95"}[number] in text  # published for Gender


def test_table_3_and_the_verdict_give_one_sentence_length():
    results = made_up()
    for key in published_values().query("metric == 'sentence_length'").to_dict("records"):
        rows = [
            r for r in TABLES["table3"](results).rows if r["", "dataset"].lower() == key["dataset"]
        ]
        measured = _verdict(results, key, "").get("measured")
        assert {row["sentence length", "ours"].value for row in rows} == {measured} - {None}


def test_the_other_datasets_have_a_table_of_their_own():
    assert {row["", "dataset"] for row in TABLES["table7"](made_up()).rows} == {"Caption"}


def test_the_figure_has_every_run_and_check_and_the_published_point():
    panel = systems.operating_point(made_up({"modified": 3.0})).axes[0]
    points = {(line.get_xdata()[0], round(line.get_ydata()[0], 2)) for line in panel.lines}
    assert points == {(4.5, 37), (1.4, 69), (4.8, 36), (3.0, 50), (1.61, 72.33), (1.66, 91.25)}


def with_pairs(results):
    pairs = [
        ("it is bad", "it is good", "it is [mask]", "it is [mask]", 0),
        ("tea is bad", "rice is good", "[mask] is [mask]", "[mask] is [mask]", 0),
        ("so bad", "so very good", "so [mask]", "so [mask] [mask]", 1),
    ]
    columns = ["source", "output", "masked_source", "masked_output", "distance"]
    table = pd.DataFrame(pairs, columns=columns)
    classes = {"bad": "negative", "good": "positive"}
    for side in ("source", "output"):
        marks = [[classes.get(word, "") for word in text.split()] for text in table[side]]
        table[f"{side}_marks"] = marks
    about = {"dataset": "yelp", "system": "CA", "role": "CA", "system_kind": "model"}
    results.tables["pair_examples"] = table.assign(**about, target="positive")
    results.tables["histogram"] = pd.DataFrame({"dataset": "yelp", "class": [*classes.values()]})
    results.tables["audit"] = results.tables["audit"].replace("distance_0", "kind_pivot_swap")
    results.settings = {"audit": {"examples": {"p0": 0.7, "f0": 10}}}
    return results


def words_of(figure):
    return " ".join(text.get_text() for text in figure.texts)


def test_figure_1_shows_only_pairs_that_replace_pivots_alone():
    shown = words_of(sentences.figure1(with_pairs(made_up())))
    assert "it is good" in shown and "rice" not in shown and "very" not in shown


def test_figure_7_shows_a_distance_of_0_and_one_above_it():
    shown = words_of(sentences.figure7(with_pairs(made_up())))
    assert "Distance 0" in shown and "Distance 1" in shown and "so very good" in shown


def test_the_terminal_gets_our_values_beside_the_published_ones():
    results = made_up()
    results.tables["reproduction"] = verdicts(results, "gender")
    lines = [" ".join(line.split()) for line in comparison_text(results).splitlines()]
    assert "Table 4, CG (ours): pivot share (%) 94.17 80.00 indicative" in lines
    assert "Table 4, CA (ours): pivot share (%) 56.09 10.00 flagged" in lines
