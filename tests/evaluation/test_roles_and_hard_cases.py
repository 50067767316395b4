"""The pivots' roles in an evaluation, success by difficulty, and the pivots that survive."""

import numpy as np
import pandas as pd
import pytest

from pivot_analysis import Evaluator, evaluate_systems

WORDS = {"bad": ("awful", "garage"), "good": ("wonderful", "sushi")}
FILLERS = [f"w{a}{b}" for a in "abcde" for b in "abcdef"]


@pytest.fixture(scope="module")
def train():
    """Each class has a style word, a topic word, and a cue that is too weak to be strong."""
    rng = np.random.default_rng(0)
    rows = []
    for i in range(2400):
        label = ["bad", "good"][i % 2]
        cue = ["monday", "friday"][(i + (rng.random() < 0.15)) % 2]
        word = rng.choice([*WORDS[label], cue])
        rows.append((f"the {' '.join(rng.choice(FILLERS, 3))} was {word}", label))
    return pd.DataFrame(rows, columns=["text", "label"])


def system(**changes):
    """Twenty sources for each word of the class `bad`, and ten that are `good` already."""
    words = ["awful", "garage", "monday"] * 20 + ["wonderful"] * 10
    frames = [f"the {FILLERS[i % 30]} {FILLERS[i // 30]} was " for i in range(len(words))]
    rows = [(f + w, f + changes.get(w, w), "good") for f, w in zip(frames, words, strict=True)]
    return pd.DataFrame(rows, columns=["source", "output", "target"])


SYSTEMS = {"style": system(awful="wonderful"), "both": system(awful="wonderful", garage="sushi")}


def evaluate(train, systems=SYSTEMS, **options):
    return evaluate_systems(train, systems, scorers="local", **options)


def role_of(found, word):
    return found.pivot_roles.set_index("word").loc[word, ["role", "decided_by"]].tolist()


@pytest.fixture(scope="module")
def found(train):
    return evaluate(train)


def test_changing_style_is_free_and_changing_the_topic_is_not(found):
    assert role_of(found, "awful") == ["style", "signals"]
    assert role_of(found, "garage") == ["content", "signals"]
    assert found.systems.loc["style", ["retention", "success_by_content"]].tolist() == [1, 0]
    assert found.systems.loc["both", "retention"] < 1
    assert found.systems.loc["both", "success_by_content"] == pytest.approx(20 / 50)


def test_lists_come_before_people_and_people_before_signals(train):
    people = evaluate(train, human="both")
    assert role_of(people, "garage") == ["style", "rewrites"]
    assert people.systems.loc["both", ["retention", "success_by_content"]].tolist() == [1, 0]
    listed = evaluate(
        train, human="both", protected=["garage", "sushi"], style_words=["monday", "awful"]
    )
    assert role_of(listed, "garage") == ["content", "protected"]
    assert role_of(listed, "monday") == ["style", "list"]
    assert listed.systems.loc["both", "success_by_content"] == pytest.approx(20 / 50)


def test_an_unknown_role_is_neither_style_nor_content(train):
    def disguised(table):
        return table.replace({"awful": "qx", "garage": "qy", "wonderful": "qz"}, regex=True)

    found = evaluate(disguised(train), {"both": disguised(SYSTEMS["both"])})
    assert set(found.pivot_roles["role"]) == {"unknown"}
    assert found.systems.loc["both", "retention"] == 1
    assert "success_by_content" not in found.systems


def test_only_sources_that_the_judge_has_right_count_towards_the_gap(found):
    keys = ["success_with_pivots", "success_without_pivots", "difficulty_gap"]
    assert found.systems.loc[["style", "both"], keys].to_numpy().tolist() == [
        [0.5, 0, 0.5],
        [1, 0, 1],
    ]
    low, high = found.to_dict()["systems"]["style"]["intervals"]["difficulty_gap"]
    assert 0 < low < 0.5 < high < 1


def test_survivors_are_in_the_result_the_files_and_the_page(found, tmp_path):
    assert [[*row.values()] for row in found.to_dict()["systems"]["style"]["survivors"]] == [
        ["garage", "bad", 20, 20, ""],
        ["awful", "bad", 20, 0, "wonderful"],
    ]
    found.save(tmp_path)
    assert len(pd.read_csv(tmp_path / "survivors.csv")) == 4
    page = (tmp_path / "evaluation.html").read_text()
    assert "style: 20 of 40 left" in page and "Success by difficulty" in page


def test_they_are_withheld_with_the_judge(train):
    swapped = system(awful="wonderful").assign(target="bad")
    found = evaluate(train, {"swapped": swapped[~swapped["source"].str.contains("wonderful")]})
    values = found.systems.loc["swapped", ["acc", "success_with_pivots", "success_without_pivots"]]
    assert values.isna().all() and found.survivors.empty


def test_a_saved_evaluator_keeps_the_documents_behind_its_roles(train, tmp_path):
    books = np.where(train["text"].str.contains("awful"), 99, np.arange(len(train)) // 100)
    evaluator = Evaluator(train.assign(book=books), document_column="book", scorers="local")
    evaluator.save(tmp_path)
    for each in (evaluator, Evaluator.load(tmp_path)):
        assert each.score(["the wab was awful"], ["the wab was"], "good")["topic_words"][0] == 2
