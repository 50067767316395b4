"""Views, the menu, and searches in the browser's history."""

import pandas as pd
import pytest

from pivot_analysis.report.page import environment

TEMPLATE = """{% extends "base.html" %}{% set title = "Views" %}
{% block content %}
{% call view("overview", "Overview") %}
{{ answer(["First <b>.", "Use `--verbose`."]) }}
<section id="claims"><h2>Claims</h2><a id="link" href="#deep">Deep</a></section>
<section id="tables"><h2 data-menu="Tables">All the tables</h2></section>
{% endcall %}
{% call view("données", "Data") %}
<section id="words"><h2>Words</h2>{{ lexicon(pivots, ["bad", "good"], "pivots.csv") }}</section>
<section id="more"><h2>More</h2><div style="height: 300vh"></div>
<details><summary>Hidden</summary><p id="deep">Found</p></details></section>
{% endcall %}
{% endblock %}"""
WORDS = ["awful", "great", "grim", "tasty"]


@pytest.fixture
def page(tmp_path):
    numbers = {"precision": 0.9, "low": 0.8, "high": 1.0, "count": 20, "significant": True}
    pivots = pd.DataFrame({"word": WORDS, "class": ["bad", "good"] * 2, **numbers})
    html = environment().from_string(TEMPLATE).render(pivots=pivots)
    (tmp_path / "page.html").write_text(html)
    return tmp_path / "page.html"


def test_one_view_is_shown_and_the_menu_follows_it(open_page, page):
    tab = open_page(page)
    assert tab.texts(".answer p") == ["First <b>.", "Use `--verbose`."]
    assert tab.texts("nav a") == ["Overview", "Data", "Claims", "Tables"]
    tab.click("nav .views a:last-child")
    assert tab.texts("h2") == tab.texts("nav .sections a") == ["Words", "More"]
    assert (tab.texts("nav [aria-current]"), tab.get("scrollY")) == (["Data"], 0)
    tab.reload()
    assert tab.texts("h2") == ["Words", "More"]
    tab.go(-1)
    assert tab.texts("h2") == ["Claims", "All the tables"]
    tab.go(1)
    assert tab.texts("h2") == ["Words", "More"]


def test_a_link_opens_the_view_that_holds_its_anchor(open_page, page):
    clicked = open_page(page)
    clicked.click("#link")
    for tab in (clicked, open_page(page, "#deep")):
        assert tab.texts("#deep") == ["Found"] and tab.in_first_screen("#deep")
    assert open_page(page, "#%unknown").texts("nav [aria-current]") == ["Overview"]


def test_print_and_a_browser_without_scripts_show_every_view(open_page, page):
    printed = open_page(page)
    printed.call("Emulation.setEmulatedMedia", media="print")
    for tab in (printed, open_page(page, javascript=False)):
        assert len(tab.texts("h2")) == 4


def test_back_returns_from_a_search_in_one_step(open_page, page):
    tab = open_page(page, "#words")

    def words():
        return tab.texts(".lexicon td:first-child")

    tab.click(".lexicon input")
    tab.press(*"gr")
    tab.choose(".lexicon select", "good")
    tab.click("nav .views a:first-child")
    tab.go(-1)
    tab.reload()
    assert words() == ["great"]
    tab.go(-1)
    assert words() == ["great", "grim"]
    tab.go(-1)
    assert words() == WORDS and tab.get("document.querySelector('input').value") == ""
    tab.go(1)
    assert words() == ["great", "grim"]


def test_back_from_a_search_keeps_the_place_on_the_page(open_page, page):
    tab = open_page(page, "#données")
    tab.get("document.querySelector('#words').style.paddingTop = '300vh'")
    tab.click(".lexicon input")
    place = tab.get("scrollY")
    tab.press(*"gr")
    tab.go(-1)
    tab.get("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert tab.get("scrollY") == place > 0
