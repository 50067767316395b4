"""The report's section on the models that the workflow trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from pivot_analysis.report import page
from pivot_analysis.storage import StrPath, read_frame
from pivot_analysis.transfer.results import FIGURES, FLAGS, RUNS, read_summary

FEW_SENTENCES = 20_000
_INTRODUCTION = (
    "These are our own runs, not the paper's. Each checkpoint was chosen on dev and scored on "
    "test. Success is the share of rewrites that an independent classifier puts in the target "
    "class, and BLEU is against the input."
)
_CAPTIONS = {
    "tradeoff": "Each point is one check on dev. Up and to the right is better.",
    "audit": "Chance is a random sentence of the target class in place of the rewrite.",
    "losses": "Means between checks.",
}


def transfer_section(training_folders: Sequence[StrPath]) -> str:
    """An HTML `<section>` on the runs beside these `training` folders, or "" if there is none."""
    folders = [Path(folder).parent for folder in training_folders]
    if not folders:
        return ""
    heading = '<h2 data-menu="Training">Trained CG and CA</h2>'
    template = Markup(f'<section id="transfer">{heading}<p>{{}}</p>{{}}</section>')
    return template.format(_INTRODUCTION, Markup("").join(map(_dataset, folders)))


def _dataset(folder: Path) -> Markup:
    training = folder / "training"
    checks = read_frame(training / "training.parquet")
    runs = {run: read_summary(folder / run / "summary.json") for run in checks["run"].unique()}
    first = next(iter(runs.values()))
    warnings = [f"{RUNS[run]}: {FLAGS[flag]}." for run, s in runs.items() for flag in s["flags"]]
    if first["train_sentences"] < FEW_SENTENCES:
        warnings.append(
            f"With {first['train_sentences']:,} training sentences, these runs say little about "
            "what the models can do on a corpus of the usual size."
        )
    caption = (
        f"{first['test_sentences']:,} of {first['test_split_sentences']:,} test sentences. The "
        f"judge's accuracy is {page.percent(first['judge_accuracy'])}, and copying the input "
        f"would score {page.percent(first['copying_success'])}."
    )
    scores = pd.DataFrame([_row(run, summary) for run, summary in runs.items()])
    parts = [
        Markup("<h3>{} ({})</h3>").format(folder.name, first["edition"]),
        page.notices(warnings),
        page.table(scores, caption=caption, numeric=list(scores.columns[2:])),
    ]
    figures = [page.image(training / f"{n}.png", FIGURES[n], c) for n, c in _CAPTIONS.items()]
    details = Markup("<details><summary>Figures over training</summary>{}</details>")
    return Markup("").join([*parts, _ranges(checks), details.format(Markup("").join(figures))])


def _row(run: str, summary: dict[str, Any]) -> dict[str, str]:
    interval = f"{100 * summary['success_low']:.1f}–{100 * summary['success_high']:.1f}"
    return {
        "Model": RUNS[run],
        "Size": summary["size"] + (", changed" if summary["overrides"] else ""),
        "Success": f"{page.percent(summary['success'])} ({interval})",
        "BLEU": f"{summary['bleu']:.1f}",
        "Copies": page.percent(summary["copy_rate"]),
        "Gate open": page.percent(summary["gate_share"], 0),
        "Chosen step": f"{summary['chosen_step']:,} of {summary['steps']:,}",
        "CPU minutes": f"{summary['cpu_seconds'] / 60:.1f}",
    }


def _ranges(training: pd.DataFrame) -> Markup:
    """How far the audit's figures move among the checkpoints that could have been chosen."""
    columns = {
        "success": ("Success", ".0%"),
        "modified": ("Words modified", ".1f"),
        "pivot_share": ("Pivot share", ".0%"),
        "pivot_share_chance": ("By chance", ".0%"),
        "masked_distance": ("Masked distance", ".1f"),
    }
    rows = [
        {"Model": RUNS[str(run)]}
        | {title: _span(checks[name], form) for name, (title, form) in columns.items()}
        for run, checks in training[~training["warmup"]].groupby("run", sort=False)
    ]
    caption = "Lowest and highest on dev, over the checks after the warm-up."
    return page.table(pd.DataFrame(rows), caption=caption, numeric=list(rows[0])[1:])


def _span(values: pd.Series, form: str) -> str:
    if values.isna().all():
        return "–"
    return " to ".join(dict.fromkeys(format(end, form) for end in (values.min(), values.max())))
