"""What a dataset's view says of its data, on results that are made up for the test."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pivot_analysis.audit.checks import check_system
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.records import Edition, SystemInfo, save_system_info
from pivot_analysis.datasets.registry import load_registry
from pivot_analysis.evaluation.leaderboard import standings
from pivot_analysis.evaluation.measures import LEADERBOARD
from pivot_analysis.evaluation.result import COPY, SURVIVORS, DatasetEvaluation, EvaluationResult
from pivot_analysis.inputs.pairs import System
from pivot_analysis.report.results_table import _entries
from pivot_analysis.study.marking import BASELINE, marked_results
from pivot_analysis.study.results import Results
from pivot_analysis.study.systems import flag_failures, sound_pairs
from pivot_analysis.study.views import dataset_view, load_views


def view(name, kind, evaluation=None, **tables):
    credit = load_registry(None).dataset(name).credit
    edition = Edition(name, name.title(), True, kind, kind, credit=credit)
    frames = {key: pd.DataFrame(rows).assign(dataset=name) for key, rows in tables.items()}
    return dataset_view(Results({}, frames), edition, evaluation)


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


def evaluated(means, failures=()):
    """The view of systems with these mean scores, beside a control that scores 0.1."""
    random, sources = np.random.default_rng(0), [f"text {'a' * i} {i}" for i in range(40)]
    scored = pd.concat(
        pd.DataFrame({"source": sources, "score": mean + random.normal(0, 0.05, 40)}).assign(
            system=name, output="other", target="good", j=np.nan
        )
        for name, mean in (means | {COPY: 0.1}).items()
    ).reset_index(drop=True)
    scored["control"] = scored["system"].isin([COPY, "PivotSwap"])
    *ranked, warnings = standings(scored, [], 0, failures)
    empty, pairs = pd.DataFrame(columns=SURVIVORS), scored[scored["system"] != COPY]
    result = EvaluationResult(*ranked, pairs, empty, empty, {}, [], warnings, "")
    systems = {"system": list(means), "failure": ["bad" * (name in failures) for name in means]}
    evaluation = DatasetEvaluation(result, "yelp", "user", "user", False, False)
    return view("yelp", "user", evaluation, systems=systems)


@settings(max_examples=6, deadline=None)
@given(st.lists(st.sampled_from([0.3, 0.5, 0.51, 0.7]), min_size=3, max_size=3))
@example([0.5, 0.3, 0.7])
def test_the_answer_the_table_and_the_warnings_take_the_baseline_for_a_control(means):
    found = evaluated(dict(zip(["mine", "other", "PivotSwap"], means, strict=True)))
    result = found.evaluation.result
    names, scores = list(result.systems.index), result.systems["score"]
    assert names[2:] == [BASELINE, COPY] and found.answer[0].startswith(names[0])
    entry = _entries(result, LEADERBOARD["score"], names)[BASELINE]
    assert not entry.best and np.isnan(entry.number.p)
    is_higher = scores[BASELINE] > scores.iloc[0]
    assert bool(re.search(r"scores 0\.\d+ higher", found.answer[0])) == is_higher
    assert any(each.startswith(f"{BASELINE} has a higher") for each in result.warnings) == is_higher
    assert not [each for each in result.warnings if "PivotSwap" in each.replace(BASELINE, "")]
    assert not [each for each in result.warnings if "paired test" in each and BASELINE in each]
    for test in result.comparisons.query("metric == 'score'").itertuples():
        assert names.index(test.a) < names.index(test.b) and test.low <= test.high
        assert test.difference == pytest.approx(scores[test.a] - scores[test.b])


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.permutations([0.3, 0.5, 0.7, 0.9]))
@example([0.9, 0.7, 0.5, 0.3])
def test_a_flagged_system_is_marked_and_neither_wins_nor_is_compared_with(means):
    sound = dict(zip(["one", "two"], means[2:], strict=True))
    found = evaluated({"CG (ours)": means[0], "CA": means[1]} | sound, ["CG (ours)", "CA"])
    result, flagged = found.evaluation.result, ["CG (ours, flagged)", "CA (flagged)"]
    names = list(result.systems.index)
    assert [row["system"] for row in found.results.rows("systems")][:2] == flagged
    assert names[0] == max(sound, key=sound.get) and set(names[2:4]) == set(flagged)
    entries = _entries(result, LEADERBOARD["score"], names)
    assert [name for name in names if entries[name].best] == names[:1]
    assert all(np.isnan(entries[name].number.p) for name in flagged)
    claim, left_out = found.answer[0].rsplit("; ", 1)
    assert claim == f"{claim[: claim.index(',')]}, significantly ahead of {names[1]}"
    assert claim.startswith(f"{names[0]} is best") and "flagged" not in " ".join(found.answer[1:])
    assert left_out == "CA (flagged) and CG (ours, flagged) are left out."


@pytest.mark.parametrize(("distinct", "is_flagged"), [(4, True), (40, False)])
def test_whatever_the_audit_calls_collapsed_is_flagged(distinct, is_flagged):
    texts = [{"source": f"a w{i}", "output": f"a w{i % distinct} b"} for i in range(40)]
    system = System("CA", pd.DataFrame(texts).assign(target="good"), as_written=True)
    warnings = check_system(Corpus.from_texts({}), system)
    infos = flag_failures({"CA": SystemInfo("model", "CA"), "CA 2": SystemInfo("model")}, [system])
    assert [bool(info.failure) for info in infos.values()] == [is_flagged, False]
    assert any("collapsed" in warning for warning in warnings) == is_flagged


@pytest.mark.parametrize(("refused", "failure"), [(10, ""), (30, "most outputs have failed")])
def test_a_system_whose_outputs_mostly_fail_is_flagged(refused, failure):
    sources = [f"the w{i} of x{i} was very y{i} today" for i in range(40)]
    outputs = ["The food was great."] * refused + [f"{text} too" for text in sources[refused:]]
    system = System("mine", pd.DataFrame({"source": sources, "output": outputs, "target": "good"}))
    assert flag_failures({"mine": SystemInfo("user")}, [system])["mine"].failure == failure


@pytest.mark.parametrize(("failures", "kept"), [("a", ["b"]), ("", ["a", "b"]), ("ab", ["a", "b"])])
def test_the_baseline_follows_the_sound_systems_if_there_are_any(failures, kept):
    infos = {name: SystemInfo("user", failure="bad" * (name in failures)) for name in "ab"}
    assert list(sound_pairs(pd.DataFrame({"system": ["a", "b"]}), infos)["system"]) == kept


def test_no_warning_speaks_of_a_leader_when_all_are_flagged():
    found = evaluated({"a": 0.05, "b": 0.05}, ["a", "b"])
    assert not [
        each for each in found.evaluation.result.warnings if "paired" in each or "higher" in each
    ]


@pytest.mark.parametrize(("fewest", "said"), [(2, "only 2 texts of angry."), (30, "99.4%).")])
def test_the_opening_accuracy_has_its_interval_and_any_small_test_class(fewest, said):
    estimate = {"split": "test", "subset": "all", "value": 0.75, "low": 0.506, "high": 0.994}
    classifiers = {"system": ["pivot", "logistic", "cnn"], "protocol": ["paper", "", ""]}
    classes = {"class": ["happy", "angry"], "sentences": [980, 300], "test": [99, fewest]}
    tables = {"accuracy": classifiers | estimate, "classes": classes, "health": [{"chance": 0.5}]}
    sentence = view("yelp", "user", **tables).about[1]
    assert "75.0% (95% interval 50.6 to 99.4%)" in sentence and sentence.endswith(said)


def test_advice_names_the_configs_keys():
    lines = ["not UTF-8 (see --encoding)", "check --source-column", "read '--classes' as a label"]
    rows = view("yelp", "user", readings={"text": lines}).results.rows("readings")
    expected = ["not UTF-8 (see the config's `encoding`)", "check the config's `source_column`"]
    assert [row["text"] for row in rows] == [*expected, lines[2]]


def test_a_dataset_without_an_analysis_credits_its_outputs(tmp_path):
    edition, systems = tmp_path / "edition.json", tmp_path / "plays/systems.json"
    Edition("plays", "Plays", True, "full", "full", evaluation_only=True).save(edition)
    save_system_info(systems, {"ChatGPT": SystemInfo("llm", credit="Somebody")})
    [found] = load_views(Results({}, {}), [edition], [], [systems])
    assert found.results.one("systems", system="ChatGPT")["credit"] == "Somebody"
