"""What holds for every page that a command writes."""

import pytest

COMMANDS = {
    "report.html": ["analyze"],
    "audit.html": ["audit"],
    "evaluation.html": ["evaluate", "--scorers", "local"],
    "rate.html": ["preferences", "sample", "--pairs", 20],
}


@pytest.mark.parametrize("page", COMMANDS)
def test_no_markup_shows_as_text(page, pivots, generated, markup_shown, tmp_path):
    systems = ["--train", generated.train, f"cg={generated.cg}", f"ca={generated.ca}"]
    inputs = [generated.train] if page == "report.html" else systems
    assert pivots(*COMMANDS[page], *inputs, "--out", tmp_path).status == 0
    assert markup_shown(tmp_path / page) == []


def test_escaped_markup_is_found(markup_shown, tmp_path):
    (tmp_path / "page.html").write_text("<td>1&lt;small&gt;2 &amp;lt; 3</td><p>p &lt; 0.05</p>")
    assert markup_shown(tmp_path / "page.html") == ["&lt;small&gt;", "&amp;lt;"]
