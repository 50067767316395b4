"""Numbers with their intervals, and the table that shows them."""

from math import nan

import pandas as pd
import pytest
from jinja2 import UndefinedError

from pivot_analysis.audit.measures import EDITS
from pivot_analysis.report.formats import Number, differences, estimates, show
from pivot_analysis.report.page import coloured_words, environment
from pivot_analysis.study.results import Results


@pytest.mark.parametrize(
    ("number", "texts"),
    [
        (Number(0.125, ".1%", 0.1, 0.15), ("12.5%", "10.0 to 15.0%", "2.5%")),
        (Number(-1, "+.1f", -3, 1), ("-1.0", "-3.0 to +1.0", "+2.0")),
        (Number(1234.5), ("1,234.50", "", "")),
        (Number(nan, ".1%"), ("–", "", "")),
    ],
)
def test_a_value_its_interval_and_its_margin(number, texts):
    assert (str(number), number.interval, number.margin) == texts


def test_gaps_booleans_and_text():
    assert [show(value, ".1f") for value in (None, True, "n/a", 2)] == ["–", "yes", "n/a", "2.0"]


def test_a_measure_without_an_interval_keeps_its_value():
    systems = pd.DataFrame({"modified": [2.0], "copy_rate": [0.5]}, ["a"])
    intervals = pd.DataFrame([{"system": "a", "metric": "modified", "low": 1.0, "high": 3.0}])
    found = estimates(systems, intervals, EDITS)["a"]
    assert {metric: (str(n), n.interval) for metric, n in found.items()} == {
        "copy_rate": ("50.0%", ""),
        "modified": ("2.00", "1.00 to 3.00"),
    }


def test_shares_differ_by_points_and_counts_by_counts():
    row = {"a": "x", "b": "y", "pairs": 9, "difference": 0.25, "low": 0.1, "high": 0.4, "p_holm": 0}
    rows = [row | {"metric": metric} for metric in ("pivot_share", "modified", "unknown")]
    (found,) = differences(pd.DataFrame(rows), EDITS)
    assert [(str(n), n.interval) for n in found.differences.values()] == [
        ("+25.0", "+10.0 to +40.0"),
        ("+0.25", "+0.10 to +0.40"),
    ]


def test_a_word_keeps_its_own_colour_inside_a_phrase():
    words = coloured_words("not very good food", {"good": 1, "not very good": 0})
    assert words == [("not", 0), ("very", 0), ("good", 1), ("food", None)]


@pytest.mark.parametrize(
    ("table", "column", "error"),
    [("swaps", "rewrite", KeyError), ("swap", "rewrites", UndefinedError)],
)
def test_a_misspelt_name_stops_the_report(table, column, error):
    page = environment().from_string(
        '{% extends "study.html" %}{% block lead %}{% endblock %}{% block content %}'
        '{{ row_table(run.rows(name), {"Rewrite": column}) }}{% endblock %}'
    )
    run = Results({}, {"swap": pd.DataFrame({"rewrite": ["<copy>"]})})
    context = {"run": run, "dataset": None, "views": []}
    assert "<td>&lt;copy&gt;</td>" in page.render(context, name="swap", column="rewrite")
    with pytest.raises(error):
        page.render(context, name=table, column=column)
