"""The results table of a paper."""

import shutil
import subprocess

import pandas as pd
import pytest

from pivot_analysis import InputError, evaluate_systems

ODD = r"[a]_b & 50% #1 $x$ {\input{y}} ~^|*"


@pytest.fixture(scope="module")
def systems(generated):
    human = pd.read_csv(generated.human)
    nearly = human.assign(output=[*human["source"][:2], *human["output"][2:]])
    return {ODD: pd.read_csv(generated.ca), "human": human, "nearly": nearly}


@pytest.fixture(scope="module")
def evaluation(generated, systems):
    references = systems["human"][["source", "output"]].rename(columns={"output": "reference"})
    scores = {"size": lambda _, outputs: map(len, outputs)}
    return evaluate_systems(
        generated.train, systems, scorers="local", references=references, scores=scores
    )


def cells(table):
    lines = table.to_markdown().split("\n\n")[0].splitlines()
    rows = [line[2:-2].split(" | ") for line in lines]
    return pd.DataFrame(rows[2:], columns=rows[0]).set_index("System")


def test_the_best_system_is_bold_and_those_clearly_worse_are_marked(evaluation):
    table = cells(evaluation.table())
    assert {"J ↑", "Self-BLEU ↑", "BLEU ↑", "Perplexity ↓", "size ↑"} <= set(table)
    odd, human, nearly, copy = table["Score ↑"][:4]
    assert human == f"**{evaluation.systems.loc['human', 'score']:.3f}**"
    assert odd.endswith("†") and not nearly.endswith(("†", "*")) and copy[-1].isdigit()
    assert table.loc["Copy (control)", "Similarity ↑"] == "1.000"  # A control is never the best.


def test_less_can_be_better(evaluation):
    frame = evaluation.table(["pp", "size:min"]).to_frame().query("not control")
    for name in ("pp", "size"):
        assert frame[f"{name}_best"][frame[name].idxmin()] and not frame[f"{name}_best"].all()
    with pytest.raises(InputError, match=r"no column 'blue'.*'ref_bleu'"):
        evaluation.table(["blue"])


def test_each_direction_is_scored_alone(evaluation):
    frame = evaluation.table(["acc"], by_direction=True).to_frame().set_index("system")
    expected = 100 * evaluation.sentences.groupby(["system", "target"])["acc"].mean()
    for (system, target), value in expected.items():
        assert frame.loc[system, f"acc_to_{target}"] == pytest.approx(value)


def test_the_command_writes_the_chosen_columns(pivots, generated, tmp_path):
    command = ["evaluate", "--train", generated.train, generated.human, "--scorers", "local"]
    done = pivots(*command, "--out", tmp_path, "--columns", "j,acc", "--by-direction", "--verbose")
    assert done.status == 0 and " J " in done.out
    names = list(pd.read_csv(tmp_path / "table.csv"))[2::5]
    assert names == ["j_to_negative", "acc_to_negative", "j_to_positive", "acc_to_positive"]
    assert pivots(*command, "--out", tmp_path, "--columns", "blue").status == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_latex_compiles_and_fits_the_page(evaluation, tmp_path):
    evaluation.save(tmp_path)
    (tmp_path / "both.tex").write_text(evaluation.table(by_direction=True).to_latex())
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,adjustbox}"
        r"\begin{document}\input{table}\input{both}\end{document}"
    )
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout.decode()[-2000:]
