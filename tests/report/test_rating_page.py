"""rate.html, in a browser."""

from random import Random
from urllib.parse import unquote

import pandas as pd
import pytest

from pivot_analysis.evaluation.human.answers import read_answers
from pivot_analysis.report.page import write_page

PAIRS = [
    {"id": f"p{i}", "source": f"<b>source</b> {i}", "target": "kind", "a": "One.", "b": "Two."}
    for i in range(4)
]
BLOCKED = "Object.defineProperty(window, 'localStorage', {get() { throw Error('off'); }})"
FILL = """for (let size = 2 ** 22, i = 0; size >= 1; i++) {
  try { localStorage.setItem(`filler${i}`, "x".repeat(size)); } catch { size /= 2; }
}"""


def status(tab):
    return tab.get("count.textContent")


def file_of(tab):
    return unquote(tab.get("save.href").partition(",")[2])


def saved(tab):
    header, *rows = file_of(tab).splitlines()
    assert header == "id,choice,rater,time"
    return [row.rpartition(",")[0] for row in rows]


def look(tab, choice):
    style = f"getComputedStyle(document.querySelector('[data-choice={choice}]'))"
    return tab.get(f"{style}.borderColor"), tab.get(f"{style}.backgroundColor")


def enter(tab, name):
    tab.wait("document.activeElement.id === 'rater'")
    tab.press(*name, "Enter")
    return tab


@pytest.fixture
def rate(open_page, tmp_path):
    """A function that opens one sheet in a new tab and enters a rater's name."""
    write_page(tmp_path / "rate.html", "rate.html", pairs=PAIRS, sheet=tmp_path.name)
    return lambda name, **options: enter(open_page(tmp_path / "rate.html", **options), name)


def test_keys_type_the_name_and_then_answer(rate):
    tab = rate("=abbot t")
    assert (saved(tab), tab.get("source.textContent")) == ([], "<b>source</b> 0")
    tab.press("a", "B", "t", "a", "a")
    assert saved(tab) == ["p0,a,abbot_t", "p1,b,abbot_t", "p2,tie,abbot_t", "p3,a,abbot_t"]
    assert "all done" in status(tab) and tab.get("save.download") == "answers-abbot_t.csv"


def test_each_rater_has_their_own_answers(rate):
    first = rate("ann")
    first.press("a", "a")
    second = rate("bo")
    assert (status(second), saved(second)) == ("bo: pair 1 of 4.", [])
    second.press("b")
    second.click("#leave")
    second.press(*"ann", "Enter")
    assert (status(second), saved(second)) == ("ann: pair 3 of 4.", ["p0,a,ann", "p1,a,ann"])


def test_a_second_tab_erases_nothing(rate):
    first, second = rate("ann"), rate("ann")
    first.press("a", "a", "a")
    second.wait("save.textContent.includes('3')")
    second.press("b")
    first.wait("save.href.includes('p0%2Cb')")
    assert saved(first) == saved(second) == ["p0,b,ann", "p1,a,ann", "p2,a,ann"]


def test_a_double_click_or_tap_answers_one_pair(rate):
    tab = rate("ann")
    tab.click("[data-choice=a]")
    tab.click("[data-choice=a]", count=2)
    tab.press("Enter", " ")  # The button must not keep the focus either.
    assert saved(tab) == ["p0,a,ann"]
    tab.wait("task.ariaBusy === 'false'")
    tab.get("b.click(); b.click()")
    assert saved(tab) == ["p0,a,ann", "p1,b,ann"]


def test_going_back_and_forward_changes_no_answer(rate):
    tab = rate("ann")
    tab.press("a", "t", "ArrowLeft", "Backspace", "ArrowLeft")
    assert status(tab) == "ann: pair 1 of 4."
    tab.click("#next")
    tab.press("ArrowRight", "ArrowRight")
    assert (status(tab), saved(tab)) == ("ann: pair 3 of 4.", ["p0,a,ann", "p1,tie,ann"])
    tab.click("#back")
    tab.press("b")
    assert saved(tab) == ["p0,a,ann", "p1,b,ann"]


def test_a_correction_outlives_an_older_file(rate, tmp_path):
    tab = rate("ann")
    tab.press("a")
    (tmp_path / "old.csv").write_text(file_of(tab))
    again = rate("Ann")
    again.press("ArrowLeft", "b")
    (tmp_path / "new.csv").write_text(file_of(again))
    answers, _, _ = read_answers([tmp_path / "new.csv", tmp_path / "old.csv"], pd.DataFrame(PAIRS))
    assert answers.to_numpy().tolist() == [["ann", "p0", "b"]]


def test_on_a_phone_only_the_answer_looks_chosen(rate):
    tab = rate("ann", phone=True)
    tab.click("[data-choice=a]")
    tab.wait("document.querySelector('[data-choice=a]:hover')")
    assert status(tab) == "ann: pair 2 of 4." and look(tab, "a") == look(tab, "b")
    tab.click("#back")
    assert look(tab, "a") != look(tab, "b")


def test_every_key_answers_the_pair_on_the_screen_at_once(rate):
    tab, expected = rate("ann"), {}
    choices = {"a": "a", "b": "b", "t": "tie"}
    keys = Random(0).choices([*choices, "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight"], k=60)
    tab.get("Date.now = () => 0")  # No time passes between the keys.
    for key in ["a", "ArrowLeft", "b", *keys]:
        shown = tab.texts("#source")
        tab.press(key)
        if shown and key in choices:
            expected[f"p{shown[0][-1]}"] = choices[key]
        assert saved(tab) == [f"{pair},{choice},ann" for pair, choice in expected.items()]


def test_only_a_second_click_has_to_wait(rate):
    tab = rate("ann")
    tab.get("window.setTimeout = () => 0")  # The pause after a click never ends.
    tab.click("[data-choice=a]")
    tab.press("t")
    tab.click("#back")
    tab.click("[data-choice=b]")
    tab.call("Input.dispatchKeyEvent", type="keyDown", key="ф", code="KeyA")
    assert saved(tab) == ["p0,a,ann", "p1,b,ann", "p2,a,ann"]


def test_a_rater_continues_under_another_spelling(rate):
    first = rate("Zoë")
    first.press("a")
    assert first.texts("#warning") == [] and not first.reload()
    for name in ("zoë", " ZOË ", "Zoe\u0308"):
        assert "pair 2 of 4" in status(rate(name))


def test_answers_that_release_0_2_stored_are_found(rate, tmp_path):
    stored = {"Ann/p0": "a", "Ann/p1": "tie", "ann/p1": "b", "Anna/p2": "a"}
    script = [f"localStorage['{tmp_path.name}/{key}'] = '{each}'" for key, each in stored.items()]
    tab = rate("ann", before=";".join(script))
    assert saved(tab) == ["p0,a,ann", "p1,b,ann"]
    tab.press("ArrowLeft", "ArrowLeft", "b")
    again = rate("Ann")
    assert saved(again)[0] == "p0,b,Ann"
    (tmp_path / "ann.csv").write_text(file_of(again))
    assert len(read_answers([tmp_path / "ann.csv"], pd.DataFrame(PAIRS))[0]) == 2


def test_blocked_storage_is_announced_and_loses_nothing_unasked(rate):
    tab = rate("Ann", before=BLOCKED)
    assert "cannot store answers" in tab.texts("#warning")[0]
    tab.press("a", "b")
    assert tab.reload() and "Not saved yet: 2, by ann" in tab.texts("#warning")[0]
    assert saved(enter(tab, "ann")) == ["p0,a,ann", "p1,b,ann"]
    tab.get("save.addEventListener('click', (event) => event.preventDefault())")
    tab.click("#save")
    assert not tab.reload()
    enter(tab, "ann").press("t")
    assert tab.load("Page.navigate", url="about:blank")


def test_a_full_storage_is_announced_and_caught_up_with(rate):
    tab = rate("ann")
    tab.press("a")
    tab.get(FILL)
    tab.press("ArrowLeft", "t", "b")
    warning, asked, kept = tab.texts("#warning"), tab.reload(), saved(enter(tab, "ann"))
    tab.get(
        "Object.keys(localStorage).forEach(key => /^filler/.test(key) && delete localStorage[key])"
    )
    assert "blocked or full" in warning[0] and asked and kept == ["p0,tie,ann", "p1,b,ann"]
    tab.press("a")
    assert tab.texts("#warning") == [] and saved(rate("ann")) == [*kept, "p2,a,ann"]


def test_an_older_tab_does_not_undo_a_correction(rate):
    first = rate("ann")
    first.press("a")
    second = rate("ann")
    second.wait("save.textContent.includes('1')")
    second.press("ArrowLeft", "b")
    first.wait("save.href.includes('p0%2Cb')")
    first.press("a")
    first.reload()
    assert saved(enter(first, "ann")) == ["p0,b,ann", "p1,a,ann"]
