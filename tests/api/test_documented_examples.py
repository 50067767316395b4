"""The examples in the README and in docs/api.md, run as they are written."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from pivot_analysis import analyze_corpus, audit_systems, evaluate_systems
from pivot_analysis.audit.structure.install import locate

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    found = (re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S) for page in PAGES)
    return [block for each in found for block in each]


COMMANDS = [
    line
    for block in blocks("sh")
    for line in block.splitlines()
    if re.match("pivots (analyze|audit|evaluate .*--scorers local)", line)
]


@pytest.fixture(autouse=True)
def files(generated, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reviews = pd.DataFrame(
        {"text": line, "label": path.suffix[1:]}
        for path in sorted(generated.train.glob("train.*"))
        for line in path.read_text().splitlines()
    )
    reviews.assign(book=reviews.index // 200).to_csv("novels.csv", index=False)
    reviews.assign(bert=reviews["label"], baseline="positive").to_csv("predicted.csv", index=False)
    reviews.to_csv("reviews.csv", index=False)
    shutil.copy(generated.cg, "mine.csv")
    baseline = pd.read_csv(generated.ca)
    baseline.to_csv("theirs.csv", index=False)
    Path("test.txt").write_text("\n".join(baseline["source"]))
    Path("baseline.txt").write_text("\n".join(baseline["output"]))


@pytest.mark.parametrize("line", sorted(set(COMMANDS)))
def test_a_command(pivots, line):
    if "--parser" in line and locate("en_core_web_sm") is None:
        pytest.skip("needs the English parser: see docs/structure.md")
    done = pivots(*shlex.split(line, comments=True)[1:])
    assert done.status == 0 and "Signature: " in done.out, done.err


@pytest.mark.parametrize("code", [c for c in blocks("python") if "Rewriter" not in c], ids=len)
def test_a_program(code, capsys):
    exec(code, {})
    assert "positive" in (out := capsys.readouterr().out) or "negative" in out


def test_the_walk_through_ends_in_a_table(pivots):
    for line in re.findall(r"^pivots (.*)", (ROOT / "docs/walkthrough.md").read_text(), re.M):
        assert pivots(*shlex.split(line)).status == 0
    table = Path("paper/table.tex").read_text()
    assert "mine" in table and "theirs" in table and r"\textbf" in table


@pytest.mark.parametrize("function", [analyze_corpus, audit_systems, evaluate_systems])
def test_the_api_page_lists_every_parameter(function):
    section = (ROOT / "docs/api.md").read_text().split("## Parameters")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (.+?) \| (.*)", section, re.M)
    own = " ".join(names for of, names in rows if function.__name__ in of or of == "all three")
    assert set(inspect.signature(function).parameters) <= set(re.findall(r"`(\w+)`", own))


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]
