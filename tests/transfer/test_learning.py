"""Whole runs on the planted corpus, and what the workflow makes of them."""

import shutil

import pandas as pd
import pytest

from pivot_analysis.audit.structure.run import StructureAudit, StructureOptions
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.pivots.method import Method
from pivot_analysis.report.figures.style import paper_style, save_figure
from pivot_analysis.report.figures.training import training_figure
from pivot_analysis.report.page import environment
from pivot_analysis.storage import read_frame, write_frame
from pivot_analysis.study.audits import audit_training, structure_over_training, training_auditor
from pivot_analysis.study.training import TrainedModels
from pivot_analysis.transfer import training
from pivot_analysis.transfer.results import (
    RUNS,
    read_outputs,
    read_runs,
    read_summary,
    write_outputs,
)
from pivot_analysis.workflow import digest

SWAP = {"awful": "lovely", "lovely": "awful"}


@pytest.mark.parametrize("run", ["cg", "ca"])
def test_model_learns_the_planted_transfer(trained, run):
    pairs = read_outputs(trained / run / "outputs.tsv")
    wanted = [" ".join(SWAP.get(word, word) for word in text.split()) for text in pairs["source"]]
    assert list(pairs.columns) == ["source", "output", "target"]
    assert (pairs["target"] == "positive").tolist() == ["awful" in s for s in pairs["source"]]
    assert (pairs["output"] == wanted).mean() >= 0.8
    summary = read_summary(trained / run / "summary.json")
    assert summary["success"] >= 0.9
    assert summary["flags"] == []


def test_only_ca_has_a_gate_and_its_ablation_shares_the_warmup(trained):
    gates = {run: read_summary(trained / run / "summary.json")["gate_share"] for run in RUNS}
    assert gates["cg"] is None and gates["ca-no-adversary"] is None
    checks = read_frame(trained / "ca" / "checks.parquet")
    assert 0 < gates["ca"] == pytest.approx(checks["gate"].mean())
    assert checks.loc[checks["chosen"], "warmup"].tolist() == [False]
    assert len(list(trained.glob("checkpoints/*/warmup-*"))) == 2
    assert len(list(trained.glob("checkpoints/*/style-*"))) == 3


def test_a_run_without_its_style_loss_is_flagged_as_copying(section, train_run, tmp_path, capsys):
    # With ten words to a class, the label cannot say which to write, so CG learns to copy it.
    texts = [f"the w{i % 7} was s{i % 20}" for i in range(640)]
    split = texts, ["negative", "positive"] * 320
    planted = Corpus.from_texts(dict.fromkeys(("train", "dev", "test"), split))
    changed = {"size": "small", "cg": section["cg"] | {"style_weight": 0, "epochs": 3}}
    summary = train_run(planted, changed, tmp_path / "cg")
    said = capsys.readouterr().err.splitlines()
    assert summary["flags"] == ["copies", "low_success"]
    assert "step 120/120" in said[2] and "warning: it only copies" in said[4]


def test_deleted_outputs_come_back_without_training(
    planted, section, trained, train_run, tmp_path, monkeypatch
):
    shutil.copytree(trained / "checkpoints", tmp_path / "checkpoints")
    monkeypatch.delattr(training, "_advance")
    train_run(planted, section, tmp_path / "ca")
    assert (tmp_path / "ca/outputs.tsv").read_bytes() == (trained / "ca/outputs.tsv").read_bytes()


def test_checkpoints_of_other_model_code_are_not_resumed(
    planted, section, train_run, tmp_path, monkeypatch, capsys
):
    short = section | {"cg": section["cg"] | {"epochs": 2, "warmup_epochs": 1, "epoch_steps": 2}}

    def checks_trained():
        train_run(planted, short, tmp_path / "cg")
        return capsys.readouterr().err.count("On dev")

    assert (checks_trained(), checks_trained()) == (2, 0)
    content = digest._content
    monkeypatch.setattr(digest, "_content", lambda p: content(p) + b"1" * (p.name == "layers.py"))
    assert checks_trained() == 2


def test_audit_over_training_reaches_figures_and_report(planted, trained, tmp_path):
    method = Method(p0=0.9, f0=1).with_settings(hold_out_sources=False)
    lexicon = method.fit(planted).lexicon
    checks, rewrites = (
        read_runs(trained / run / name for run in RUNS)
        for name in ("checks.parquet", "dev_outputs.parquet")
    )
    auditor = training_auditor(planted, method, lexicon, rewrites)
    table = audit_training(auditor, checks, rewrites)
    assert table.groupby("run").size().to_dict() == {"cg": 5, "ca": 6, "ca-no-adversary": 6}
    cg = table[table["run"] == "cg"]
    warm, chosen = cg[cg["warmup"]].iloc[-1], cg[cg["chosen"]].iloc[0]
    assert warm["success"] < chosen["success"] and chosen["modified"] == pytest.approx(1, abs=0.1)
    assert chosen["pivot_share"] > 0.8 > chosen["pivot_share_chance"]

    folder = tmp_path / "transfer" / "<b>&"
    shutil.copytree(trained, folder, ignore=shutil.ignore_patterns("checkpoints"))
    structure = structure_over_training(StructureAudit(auditor, StructureOptions()), rewrites)
    table = table.merge(structure, on=["run", "step"]).assign(dataset=r"$\oops$")
    write_frame(folder / "training/training.parquet", table)
    with paper_style():
        for name in ("losses", "tradeoff", "audit", "structure"):
            save_figure(training_figure(name, table), folder / f"training/{name}.png")
    models = TrainedModels.load(folder / "training", sorted(folder.glob("*/summary.json")))
    view = {"id": "<b>&", "each": {"name": "own", "is_own": True}, "training": {"own": models}}
    html = environment().get_template("study/training.html").render(view)
    assert "&lt;b&gt;&amp;" in html and "With 640 training sentences" in html
    assert html.count("data:image/png") == 4


def test_outputs_keep_quotes_gaps_and_missing_value_words(tmp_path):
    pairs = pd.DataFrame({"source": ['" hi', "nan"], "output": ["", "null"], "target": ["0", "NA"]})
    write_outputs(tmp_path / "outputs.tsv", pairs)
    assert read_outputs(tmp_path / "outputs.tsv").to_dict("list") == pairs.to_dict("list")
