"""The outputs that the evaluation's page shows, and its leaderboard and plot."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pivot_analysis import evaluate_systems
from pivot_analysis.evaluation.outputs import REASONS, choose_outputs
from pivot_analysis.evaluation.result import DatasetEvaluation
from pivot_analysis.report.figures.results import tradeoff
from pivot_analysis.report.figures.style import paper_style
from pivot_analysis.report.page import environment, write_page, written_edits

ODD = 'my  <i>"system"'
PLANTED = {
    "failed": "",
    "content lost": "<script>alert(1)</script> zebra",
    "not fluent": "was . zebra of the and very my",
}


@pytest.fixture(scope="module")
def result(generated):
    """`ODD` is the human rewrites with a planted output for each reason."""
    human = pd.read_csv(generated.human)[:100]
    planted = [*PLANTED.values(), human["source"][3], *human["output"][4:]]
    systems = {"human": human, ODD: human.assign(output=planted)}
    systems["ca"] = pd.read_csv(generated.ca)[:100]
    return evaluate_systems(generated.train, systems, scorers="local")


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    result.save(folder)
    return folder / "evaluation.html"


def with_sentences(result, sentences):
    return replace(result, sentences=sentences)


def listed(chosen):
    rows = [*chosen.worst, *(row for both in chosen.differences for row in both)]
    return [(row["system"], row["source"], row["output"], *map(row.get, REASONS)) for row in rows]


def crowd(result, systems, sources):
    """A synthetic result of many systems that are all alike."""
    rng, names = np.random.default_rng(0), [f"a-long-model-name/step-{i}" for i in range(systems)]
    rows = result.sentences.sample(systems * sources, replace=True, random_state=0)
    texts = [f"source number {i}" for i in range(sources)]
    rows = rows.assign(system=np.repeat(names, sources), source=texts * systems, target="positive")
    table = result.systems.loc[["human"] * systems].set_axis(names)
    table[["sim", "acc"]] += rng.normal(0, 0.003, (systems, 2))
    bounds = result.intervals[result.intervals["system"] == "human"]
    intervals = pd.concat([result.intervals, *(bounds.assign(system=name) for name in names)])
    table = pd.concat([table, result.systems[result.systems["control"]]])
    return replace(result, sentences=rows, systems=table, intervals=intervals)


def test_each_planted_fault_is_listed_with_its_reason(result):
    own = {row["output"]: row for row in choose_outputs(result, 480).worst if row["system"] == ODD}
    assert all(own[output][reason] for reason, output in PLANTED.items())
    assert [reason for reason in REASONS if own[""][reason]] == ["failed"]
    copy = own[result.sentences["source"].iloc[3]]
    assert copy["style missed"] and not copy["content lost"]


def test_the_worst_are_those_with_the_lowest_scores(result):
    chosen = choose_outputs(result, 24)
    missed = result.sentences.query("system == 'ca' and acc == 0")
    shown = [row["score"] for row in chosen.worst if row["system"] == "ca" and row["style missed"]]
    assert chosen.per_reason == 2 < len(missed) and shown[:2] == sorted(missed["score"])[:2]
    assert all(row["acc"] == 0 for row in chosen.worst if row["style missed"])


def test_the_differences_are_the_widest_whatever_the_case_of_a_source(result):
    sentences = result.sentences
    scores = sentences.pivot_table("score", ["source", "target"], "system")
    shouted = sentences["source"].mask(sentences["system"] == "ca", sentences["source"].str.upper())
    found = choose_outputs(with_sentences(result, sentences.assign(source=shouted)), 6).differences
    assert len(found) == 3
    for better, worse in found:
        gaps = scores[better["system"]] - scores[worse["system"]]
        assert better["source"].lower() == worse["source"].lower()
        assert better["score"] - worse["score"] == pytest.approx(gaps.abs().max())


@pytest.mark.parametrize(
    ("reason", "columns"),
    [
        ("style missed", ["acc"]),
        ("content lost", ["sim", "scaled_sim"]),
        ("not fluent", ["pp", "fluent"]),
    ],
)
def test_a_withheld_or_unmeasured_aspect_gives_no_reason(result, reason, columns):
    withheld = result.sentences.astype(dict.fromkeys(columns, float))
    withheld.loc[withheld["system"] == ODD, columns] = np.nan
    chosen = choose_outputs(with_sentences(result, withheld), 480)
    assert not any(row[reason] for row in chosen.worst if row["system"] == ODD)
    chosen = choose_outputs(with_sentences(result, withheld.drop(columns=columns)), 480)
    assert chosen.reasons == [each for each in REASONS if each != reason]
    assert not any(row[reason] for row in chosen.worst)


@pytest.mark.parametrize("others", [[], ["ca"]])
def test_misaligned_pairs_are_not_listed(generated, others, tmp_path):
    human = pd.read_csv(generated.human)[:100]
    systems = {name: pd.read_csv(generated.ca)[:100] for name in others}
    systems["shifted"] = human.assign(output=np.roll(human["output"], 1))
    result = evaluate_systems(generated.train, systems, scorers="local")
    result.save(tmp_path)
    assert {system for system, *_ in listed(choose_outputs(result, 480))} == set(others)


def test_a_stored_result_and_any_order_give_the_same_outputs(result, tmp_path):
    DatasetEvaluation(result, "demo", "synthetic", "synthetic", False, False).save(tmp_path)
    shuffled = with_sentences(result, result.sentences.sample(frac=1, random_state=0))
    for other in (DatasetEvaluation.load(tmp_path).result, shuffled):
        assert listed(choose_outputs(other, 100)) == listed(choose_outputs(result, 100))


def test_the_samples_are_bounded_and_hold_every_system(result):
    chosen = choose_outputs(crowd(result, 30, 1000), 480)
    for rows in (chosen.worst, [row for both in chosen.differences for row in both]):
        assert len(rows) <= 480 and len({row["system"] for row in rows}) == 30


@given(source=st.text(max_size=30), output=st.text(max_size=30))
@example(source="i did n't like it .", output="I didn’t LOVE it.")
def test_marking_edits_keeps_the_texts(source, output):
    for text, runs in zip((source, output), written_edits(source, output), strict=True):
        assert "".join(space + words for _, space, words in runs) == text.strip()


@pytest.mark.parametrize(
    ("source", "output", "changed"),
    [
        ("i did n't like it .", "I didn’t LOVE it.", [["like"], ["LOVE"]]),
        ("这个很好", "这个很差", [["好"], ["差"]]),
        ("x" * 5000, "", [["x" * 600], []]),
    ],
    ids=["spacing", "Chinese", "long"],
)
def test_only_words_are_marked_as_edits(source, output, changed):
    marked = [
        [words for is_edit, _, words in runs if is_edit] for runs in written_edits(source, output)
    ]
    assert marked == changed


def test_outputs_are_searched_and_filtered_and_back_returns(page, open_page):
    tab = open_page(page, "#outputs")
    start = tab.texts(".worst li")
    assert len(start) == 8 and "This is a sample" in tab.texts("#outputs")[0]
    tab.click(".worst .more")
    assert len(tab.texts(".worst li")) > 8
    tab.click(".worst input")
    tab.press(*"ZEBRA")
    assert len(tab.texts(".worst li")) == 2
    assert "<script>alert(1)</script> zebra" in tab.texts(".worst ins")
    tab.go(-1)
    assert tab.texts(".worst li") == start
    tab.choose(".worst [aria-label=Reason]", "failed")
    assert tab.texts(".worst .sentence")[1] == "(empty)"
    tab.choose(".worst [aria-label=System]", "human")
    assert tab.texts(".worst [role=status]") == ["Nothing in this sample matches"]
    tab.choose(".differences [aria-label=System]", " ".join(ODD.split()))
    tab.choose(".differences [aria-label='Other system']", "human")
    assert set(tab.texts(".differences .system")) == {"human", " ".join(ODD.split())}


def test_several_lists_share_a_page_and_offensive_text_is_left_out(result, open_page, tmp_path):
    template = environment().from_string(
        '{% extends "base.html" %}{% import "evaluation_parts.html" as parts %}{% set title = "" %}'
        "{% block content %}{% for each in hidden %}<section id='s{{ loop.index }}'>"
        "{{ parts.outputs(result, each) }}</section>{% endfor %}{% endblock %}"
    )
    assert "zebra" not in template.render(result=result, hidden=[True])
    (tmp_path / "page.html").write_text(template.render(result=result, hidden=[False, False]))
    tab = open_page(tmp_path / "page.html")
    tab.choose("#s2 .worst [aria-label=Reason]", "failed")
    assert [len(tab.texts(f"#{each} .worst li")) for each in ("s1", "s2")] == [8, 1]


def test_the_page_opens_with_the_answer_and_only_the_best_is_bold(result, page, open_page):
    tab = open_page(page)
    assert tab.texts(".answer p") == [" ".join(each.split()) for each in result.answer]
    table = result.table().to_frame().set_index("system")
    best = table.filter(like="_best").any(axis="columns")
    bold = (
        "[...document.querySelectorAll('#leaderboard tr:has(b)')].map(e => e.cells[0].textContent)"
    )
    assert set(tab.get(bold)) == set(best.index[best])
    scores = tab.texts("#leaderboard td:nth-child(3) b")
    assert scores == [f"{score:.3f}" for score in table.loc[table["score_best"], "score"]]
    assert tab.texts("#leaderboard td:nth-child(4) b") == []


def test_success_by_difficulty_says_how_many_pairs_it_rests_on(result, page):
    size = result.sentences.query("system == 'ca'")["with_pivots"].sum()
    assert f"<small>n = {size}</small>" in page.read_text().partition("Success by difficulty")[2]


def test_a_page_without_training_data_gives_no_reason_of_style(generated, tmp_path):
    systems = {name: pd.read_csv(getattr(generated, name))[:60] for name in ("ca", "human")}
    result = evaluate_systems(None, systems, scorers="local")
    write_page(tmp_path / "page.html", "evaluation.html", evaluation=result, plot=b"")
    html = (tmp_path / "page.html").read_text()
    assert "widest gap in <em>Similarity" in html and 'bad">style missed' not in html


def test_twenty_systems_close_together_are_all_named_legibly(result):
    many = crowd(result, 20, 1)
    named = []
    with paper_style():
        whole, enlarged = tradeoff(many).axes
        for axes in (whole, enlarged):
            boxes = [text.get_window_extent() for text in axes.texts]
            names = [text.get_text() for text in axes.texts]
            points = axes.transData.transform(many.systems.loc[names, ["sim", "acc"]])
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
            assert not any(box.contains(*point) for box in boxes for point in points)
            assert all(axes.bbox.count_contains(box.corners()) == 4 for box in boxes)
            named += names
    assert sorted(named) == sorted(many.systems.index) and len(enlarged.texts) >= 20
    assert np.ptp(points, axis=0).min() > 100
