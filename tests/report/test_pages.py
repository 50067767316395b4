"""What holds for every page that a command writes."""

from html import unescape

import pandas as pd
import pytest

from pivot_analysis.cli.main import main
from pivot_analysis.report.formats import grouped_warnings

COMMANDS = {
    "report.html": ["analyze"],
    "audit.html": ["audit"],
    "evaluation.html": ["evaluate", "--scorers", "local"],
    "rate.html": ["preferences", "sample", "--pairs", 20],
}


@pytest.fixture(scope="module", params=COMMANDS)
def written(request, generated, tmp_path_factory):
    """A command's page, for data with a name and a word that are wider than a phone."""
    folder = tmp_path_factory.mktemp("page")
    for name, path in {"cg": generated.cg, "ca": generated.ca}.items():
        pairs = pd.read_csv(path)[:200]
        pairs.loc[::2, ["source", "output"]] += " https://example.org/" + "long" * 20
        pairs.to_csv(folder / f"{name}.csv", index=False)
    systems = [f"cg={folder / 'cg.csv'}", f"{'a_long_name' * 5}={folder / 'ca.csv'}"]
    inputs = [generated.train, *systems] if request.param != "report.html" else [generated.train]
    arguments = [*COMMANDS[request.param], *["--train"] * (len(inputs) > 1), *inputs]
    assert main([*map(str, arguments), "--out", str(folder / "out")]) == 0
    return folder / "out" / request.param


def test_no_markup_shows_as_text(written, markup_shown):
    assert markup_shown(written) == []


def test_a_page_works_on_a_phone_and_opens_with_its_answer(written, open_page):
    phone = open_page(written, phone=True)
    if written.name == "rate.html":
        assert phone.phone_faults() == []
        phone.press(*"ann" * 20, "Enter")
        assert phone.texts("#source")
    else:
        assert phone.in_first_screen(".answer") and open_page(written).in_first_screen(".answer")
    assert phone.phone_faults() == []


def test_faults_on_a_phone_are_found(open_page, tmp_path):
    (tmp_path / "page.html").write_text(
        '<meta name="viewport" content="width=device-width"><table width="900"><td><button>a'
    )
    faults = open_page(tmp_path / "page.html", phone=True).phone_faults()
    kinds = ["the page scrolls sideways", "too small to tap", "too wide"]
    assert [fault.partition(":")[0] for fault in faults] == kinds


def test_escaped_markup_is_found(markup_shown, tmp_path):
    (tmp_path / "page.html").write_text("<td>1&lt;small&gt;2 &amp;lt; 3</td><p>p &lt; 0.05</p>")
    assert markup_shown(tmp_path / "page.html") == ["&lt;small&gt;", "&amp;lt;"]


@pytest.mark.parametrize("page", ["report.html", "audit.html"])
def test_the_terminal_and_the_page_say_what_was_read(page, pivots, generated, tmp_path):
    analyzing = page == "report.html"
    inputs = [generated.train] if analyzing else ["--train", generated.train, f"cg={generated.cg}"]
    done = pivots(*COMMANDS[page], *inputs, "--json", "--out", tmp_path)
    lines = [line for line in done.err.splitlines() if line.startswith("read ")]
    assert len(lines) == len(done.json["readings"]) > 1
    html = unescape((tmp_path / page).read_text())
    assert all(line.removeprefix("read ") in html for line in lines)


def test_the_sweep_is_in_the_terminal_the_page_and_a_file(pivots, generated, tmp_path):
    done = pivots(
        "audit", "--train", generated.train, f"ca={generated.ca}", "--out", tmp_path, "--verbose"
    )
    html = (tmp_path / "audit.html").read_text().partition('id="thresholds"')[2]
    for f0, rows in pd.read_csv(tmp_path / "sweep.csv").groupby("f0"):
        rows = rows.drop_duplicates("p0")
        cells = [f"{r.pivot_share:.0%} ({r.pivot_share_chance:.0%})" for r in rows.itertuples()]
        assert len(cells) > 1 and " ".join([f"ca {f0}", *cells]) in " ".join(done.out.split())
        assert all(f">{share:.1%}<" in html for share in rows["pivot_share"])


def test_a_warning_that_many_systems_share_is_shown_once():
    leaks = [f"s{n}: {n} of 1,000 sources are in the training data." for n in range(4)]
    copies = ["s0: 52% are copies.", "s1: 60% are copies."]
    expected = [(leaks[0], leaks[1:]), (copies[0], []), (copies[1], [])]
    assert grouped_warnings([leaks[0], *copies, *leaks[1:]]) == expected
