"""examples.tex holds the page's examples, and fits its pages."""

import json
import re
import shutil
import subprocess
from random import Random

import pandas as pd
import pytest

from pivot_analysis.report.example_files import examples_latex

WORDS = ["a", "the", "restaurant", "WOW", "mmmmmm", "50%", "a_b", "[x]", "naïve", "\x1b"]
LONG_WORDS = [
    "W" * 15,
    "W" * 40,
    "https://example.org/" + "path_" * 12,
    "m" * 500,
    "incomprehensibilities",
]


def letters(text):
    return re.sub(r"\\penalty500|\\[a-z]+|[^a-z0-9]", "", text.lower())


def hard_examples():
    """Seeded pairs of every length, from many systems with long names."""
    random, rows = Random(0), []
    trees = json.dumps([[("word", i - 1, "nsubjpass") for i in range(30)]] * 2)

    def text():
        words = WORDS + LONG_WORDS * (random.random() < 0.2)
        return " ".join(random.choices(words, k=random.choice([0, 1, 1, 8, 8, 8, 20, 60, 200])))

    for group, source in (("clearest", None), ("same_source", "one shared source")):
        for i in range(30):
            name = random.choice(["CG", "DeleteAndRetrieve", "WWW" * 10, "runs/llama-2 " * 5])
            pair = {"source": source or text(), "output": f"number{i} {text()}"}
            kind = {
                "pair_kind": random.choice(["restructured", "low_overlap"]),
                "trees": trees if i % 5 == 0 else "",
            }
            rows.append({"group": group, "system": name, **kind, **pair})
    return pd.DataFrame(rows)


def test_the_file_holds_every_example_of_the_page(pivots, generated, open_page, tmp_path):
    systems = [f"{name}={getattr(generated, name)}" for name in ("cg", "ca", "human")]
    assert pivots("audit", "--train", generated.train, *systems, "--out", tmp_path).status == 0
    tab = open_page(tmp_path / "audit.html")
    selector = ".pair .sentence, #kinds .sentence"
    shown = tab.get(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")
    latex = letters((tmp_path / "examples.tex").read_text())
    assert len(shown) > 60 and [text for text in shown if letters(text) not in latex] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
@pytest.mark.parametrize("options", ["10pt", "12pt", "twocolumn"])
def test_long_texts_and_many_examples_fit_their_pages(options, tmp_path):
    latex = examples_latex(hard_examples(), "R&D")
    assert latex.count("number") == 60
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,tabularx}}"
        f"\\begin{{document}}\n{latex}\\end{{document}}"
    )
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300)
    assert re.findall(rb"(?:Overfull|Float too large|^!).*", done.stdout, re.M) == []
    assert done.returncode == 0
