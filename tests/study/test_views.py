"""What a dataset's view says of its data, on results that are made up for the test."""

import pandas as pd
import pytest

from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.registry import load_registry
from pivot_analysis.study.results import Results
from pivot_analysis.study.views import BASELINE, dataset_view, marked_results


def view(name, kind, **tables):
    credit = load_registry(None).dataset(name).credit
    edition = Edition(name, name.title(), True, kind, kind, credit=credit)
    frames = {key: pd.DataFrame(rows).assign(dataset=name) for key, rows in tables.items()}
    return dataset_view(Results({}, frames), edition, None)


@pytest.mark.parametrize(
    ("name", "kind", "remark", "said"),
    [
        ("shakespeare", "full", "not the paper's", "is not one of the paper's datasets"),
        ("shakespeare", "full", "not the paper's", "comes from the parallel plays of Xu et al."),
        ("caption", "full", "full", "the paper's own Caption data, from Li et al."),
        ("yelp", "reduced", "reduced", "is not the paper's data"),
    ],
)
def test_a_view_says_whose_data_it_is(name, kind, remark, said):
    found = view(name, kind)
    assert found.remark == remark and said in found.about[0]


@pytest.mark.parametrize(
    ("sizes", "said"),
    [
        ([2, 98], "100 texts: 98 c1 (98.0%) and 2 c0 (2.0%)."),
        ([10, 50, 10, 10, 2, 18], "6 classes, from 50 c1 (50.0%) down to 2 c4 (2.0%)."),
    ],
)
def test_a_users_classes_are_given_as_they_were_read(sizes, said):
    classes = {"class": [f"c{i}" for i in range(len(sizes))], "sentences": sizes}
    assert view("yelp", "user", classes=classes).about[0].endswith(said)


def test_only_the_baseline_is_marked_as_ours():
    names = ["PivotSwap", "PivotSwap v2", "my PivotSwap"]
    tables = {
        "systems": pd.DataFrame({"system": names}),
        "audit_warnings": pd.DataFrame({"warning": [f"{name}: it copies." for name in names]}),
    }
    marked, expected = marked_results(Results({}, tables)), [BASELINE, *names[1:]]
    assert [row["system"] for row in marked.rows("systems")] == expected
    assert [row["warning"].split(":")[0] for row in marked.rows("audit_warnings")] == expected
