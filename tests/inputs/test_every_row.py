"""Every row of a user's table counts once or is reported, and no file is opened twice."""

import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_analysis.audit.targets import with_targets
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.human.answers import read_answers
from pivot_analysis.evaluation.own_scores import load_scores, own_columns
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import PairOptions
from pivot_analysis.inputs.pairs import with_given_index
from pivot_analysis.inputs.references import with_references
from pivot_analysis.inputs.systems import load_system, load_systems

CLASSES = ["negative", "neutral", "positive"]
SOURCES = [f"the soup was cold on day {i} ." for i in range(12)]
OUTPUTS = [text.replace("cold", "warm") for text in SOURCES]
PAIRS = pd.DataFrame({"source": SOURCES, "output": OUTPUTS})
SCORED = PAIRS.assign(system="m", control=False, style=0.5)
#: Rows 0 to 7 once each, and any more of the 12, in any order.
ROWS = st.lists(st.integers(0, 11), max_size=8).flatmap(lambda n: st.permutations([*range(8), *n]))


def load(spec, **options):
    return load_system("m", spec, CLASSES, PairOptions(**options))


def reported(warnings, verbs="skipped|counted|has no output for|has no pair for"):
    return sum(int(n) for text in warnings for n in re.findall(rf"(?:{verbs}) (\d+) ", text))


def scores(table, scored=SCORED):
    return own_columns(scored, load_scores(table))


@given(ROWS, st.sets(st.integers(0, 7), max_size=4))
def test_outputs_read_are_used_or_reported(rows, blank):
    table = PAIRS.assign(source=PAIRS["source"].mask(PAIRS.index.isin(blank), "")).iloc[rows]
    system = load(table)
    assert len(system.pairs) + reported(system.warnings) == len(rows)
    assert list(system.pairs["output"]) == [OUTPUTS[i] for i in rows if i not in blank]


@given(ROWS, st.permutations(range(8)), st.sampled_from(["id", "source"]))
def test_sources_read_are_used_or_reported(rows, order, key):
    table = PAIRS.assign(id=range(12), target=CLASSES * 4)
    tests = table.iloc[rows][["source", "id", "target"]]
    system = load(table.iloc[order][[key, "output"]].reset_index(drop=True), sources=tests)
    assert len(system.pairs) + reported(system.warnings) == len(rows)
    for column in ("source", "target"):
        assert list(system.pairs[column]) == list(table[column].iloc[order])


@given(ROWS)
def test_references_read_are_used_or_reported(rows):
    table = pd.DataFrame([(SOURCES[i], f"{i} is row {n}") for n, i in enumerate(rows)])
    given = table.set_axis(["source", "reference"], axis=1)
    (system,) = with_references([load(PAIRS[:8])], given, CLASSES, PairOptions())
    found = system.pairs["references"]
    assert sum(map(len, found)) + reported(system.warnings) == len(rows)
    assert all(text.startswith(f"{i} ") for i, texts in enumerate(found) for text in texts)


@given(ROWS, st.data())
def test_scores_read_are_used_or_reported(rows, data):
    raters = [data.draw(st.sampled_from(["ann", "Ann", "bo"])) for _ in rows]
    given = [i + (10 if rater == "bo" else 0) for i, rater in zip(rows, raters, strict=True)]
    columns, warnings = scores(PAIRS.iloc[rows].assign(rater=raters, mine=given), SCORED[:8])
    used = {(i, value) for i, value in zip(rows, given, strict=True) if i < 8}
    assert len(used) + reported(warnings) == len(rows)
    assert list(columns["mine"]) == list(pd.DataFrame(used).groupby(0)[1].mean())


@given(
    st.lists(st.tuples(st.sampled_from("xXy"), st.integers(0, 5), st.sampled_from(["a", "b", ""])))
)
def test_answers_read_are_used_or_reported(tmp_path_factory, rows):
    rows = [("x", 0, "a"), *rows]
    table = pd.DataFrame(rows, columns=["rater", "id", "choice"]).reset_index(names="time")
    path = tmp_path_factory.mktemp("answers") / "answers.csv"
    table["time"] += 1_700_000_000
    table.assign(id="p" + table["id"].astype(str))[::-1].to_csv(path, index=False)
    key = PAIRS.assign(id=[f"p{i}" for i in range(12)], a=OUTPUTS, b=SOURCES)
    answers, _, warnings = read_answers([path], key)
    assert len(answers) + reported(warnings) == len(rows)
    last = {(rater.lower(), f"p{i}"): choice for rater, i, choice in rows if choice}
    assert answers.set_index(["rater", "id"])["choice"].to_dict() == last


@given(st.lists(st.tuples(st.sampled_from(["some text", ""]), st.sampled_from(["a", "b", "n/a"]))))
def test_examples_read_are_used_or_reported(more):
    rows = [(f"text {i}", "ab"[i % 2]) for i in range(20)] + [r for r in more if r != ("", "n/a")]
    loaded = load_corpus(pd.DataFrame(rows, columns=["text", "label"]))
    assert len(loaded.parts) + reported(loaded.warnings) == len(rows)


def test_repeated_scores_without_raters_show_two_rows_and_what_tells_them_apart():
    table = pd.concat([PAIRS.assign(run="first", mine=1), PAIRS.assign(run="second", mine=2)])
    with pytest.raises(InputError, match=r"position 0 and .*position 12.*'run', 'mine'"):
        scores(table.reset_index(drop=True))


def test_a_file_for_each_rater_is_not_read_as_the_first_alone():
    files = [PAIRS.assign(mine=1), PAIRS.assign(mine=4)]
    with pytest.raises(InputError, match="rater"):
        scores(files)
    named = [file.assign(annotator=i) for i, file in enumerate(files)]
    assert scores(named)[0].to_dict("list") == {"mine": [2.5] * 12}


def test_exact_text_matches_before_normalised_text():
    scored = pd.concat([SCORED, SCORED.assign(system="n", output=PAIRS["output"].str.upper())])
    table = scored[["source", "output"]].assign(mine=range(24))
    assert list(scores(table[::-1], scored)[0]["mine"]) == list(range(24))
    assert list(scores(table[12:])[0]["mine"]) == list(range(12, 24))


def test_a_rater_who_typed_a_text_otherwise_still_counts():
    retyped = PAIRS.assign(source=PAIRS["source"].str.replace(" ", "\xa0"), rater="bo", mine=4)
    table = pd.concat([PAIRS.assign(rater="ann", mine=1), retyped])
    assert list(scores(table)[0]["mine"]) == [2.5] * 12


def test_a_score_keeps_its_values_under_a_built_in_name():
    assert scores(PAIRS.assign(style=0.25))[0].to_dict("list") == {"own_style": [0.25] * 12}
    assert list(scores(PAIRS.assign(style=0.5, mine=1))[0]) == ["mine"]


def test_mturk_ratings_are_averaged_without_the_rejected():
    def batch(worker, fluency, status):
        texts = PAIRS.set_axis(["Input.original", "Input.simplified"], axis=1)
        facts = {"WorkerId": worker, "WorkTimeInSeconds": 9, "AssignmentStatus": status}
        return texts.assign(**facts, **{"Answer.fluency": fluency})

    parts = [batch(1, 70, "Approved"), batch(2, 90, "Submitted"), batch(3, 0, "Rejected")]
    assert scores(pd.concat(parts))[0].to_dict("list") == {"Answer.fluency": [80] * 12}


@pytest.mark.parametrize("order", [CLASSES[1:], CLASSES[:0:-1]])
def test_one_source_with_two_targets_needs_more_than_its_text(order):
    tests = pd.concat([PAIRS[["source"]].assign(target=each) for each in CLASSES[1:]])
    outputs = pd.concat([PAIRS.assign(target=each) for each in order], ignore_index=True)
    tests = tests.reset_index(drop=True)
    with pytest.raises(InputError, match=r"differ in 'target'.*ambiguous"):
        load(outputs.drop(columns="target"), sources=tests)
    assert list(load(outputs, sources=tests).pairs["target"]) == list(outputs["target"])


@pytest.mark.parametrize("column", ["style", "label", "wanted_tone"])
def test_a_column_of_classes_is_asked_about(column):
    table = PAIRS.assign(**{column: CLASSES * 4})
    with pytest.raises(InputError, match=f"'{column}'.*--target-column.*--source-class-column"):
        load(table)
    assert list(load(table, target_column=column).pairs["target"]) == CLASSES * 4


def test_no_target_is_drawn_among_three_classes():
    corpus = Corpus.from_texts({"train": (SOURCES, CLASSES * 4)})
    system = load(PAIRS.assign(source_class="negative"))
    with pytest.raises(InputError, match=r"no target is given for 12 pairs.*--target-column"):
        with_targets([system], corpus)


def test_numbered_classes_are_asked_about():
    with pytest.raises(InputError, match="--labels"):
        load(PAIRS.assign(target=2))
    assert set(load(PAIRS.assign(target=2), labels={"2": "neutral"}).pairs["target"]) == {"neutral"}


@pytest.mark.parametrize("column", ["custom_id", "asked"])
def test_rows_in_another_order_are_never_paired_by_line(write, column):
    table = PAIRS.assign(custom_id=[f"r{i}" for i in range(12)], asked=SOURCES)
    sources = write("in.csv", table[["source", "custom_id"]].to_csv(index=False))
    outputs = write("out.csv", table[[column, "output"]][::-1].to_csv(index=False))
    with pytest.raises(InputError, match=f"'{column}' is not in order"):
        load(outputs, sources=sources)
    assert list(load(outputs, sources=sources, id_column="none").pairs["source"]) == SOURCES


def test_each_file_is_opened_once(write, monkeypatch):
    wide = pd.DataFrame({"A": OUTPUTS, "B": SOURCES, "reference": OUTPUTS[::-1]})
    write("wide.csv", wide.to_csv(index=False))
    write("in.jsonl", [json.dumps({"source": text}) for text in SOURCES])
    write("train.csv", pd.DataFrame({"text": SOURCES, "label": list("ab") * 6}).to_csv())
    opened = Counter()
    real_open = Path.open

    def counted(path, *arguments, **keywords):
        opened[path.name] += 1
        return real_open(path, *arguments, **keywords)

    monkeypatch.setattr(Path, "open", counted)
    options = PairOptions(sources="in.jsonl", output_column=["A", "B"])
    systems = load_systems({"a": "wide.csv", "b": "wide.csv"}, CLASSES, options)
    with_references(systems, "wide.csv", CLASSES, options)
    assert [len(rows.texts) for rows in load_corpus("train.csv").rows()] == [12]
    assert [opened[name] for name in ("wide.csv", "in.jsonl", "train.csv")] == [1, 1, 1]


@given(st.permutations(range(12)))
def test_results_keep_the_index_of_a_frame_or_a_series(order):
    frame = PAIRS.iloc[order]
    for system in (load(frame), load(frame["output"], sources=frame["source"])):
        assert list(with_given_index(system.pairs, [system])["output"].sort_index()) == OUTPUTS
