"""The files that the commands write with `--out`.

Other files in the folder stay, and so do these if anything fails.
"""

import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc
from pyarrow import csv, parquet

from pivot_analysis.audit.result import AuditResult
from pivot_analysis.evaluation.human.preferences import blinded_sheet, write_key
from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.pivots.analysis import FORMAT_VERSION, AnalysisResult
from pivot_analysis.pivots.examples import KINDS
from pivot_analysis.report.escape import escape_markdown, escape_terminal
from pivot_analysis.report.example_files import examples_latex
from pivot_analysis.report.methods import methods_paragraph
from pivot_analysis.report.out_folder import OutFiles, staged
from pivot_analysis.report.page import write_page
from pivot_analysis.report.results_table import ResultsTable
from pivot_analysis.report.text_table import latex_paragraph
from pivot_analysis.signature import words_digest
from pivot_analysis.spreadsheet import safe_table, write_csv
from pivot_analysis.storage import StrPath, write_frame, write_json, write_text

HARD_KINDS = KINDS[1:]
DRAWN_PAIRS = 8
_ANALYSIS = ("report.html", "analysis.json", "lexicon.json", "pivots.csv", "examples.parquet")
_AUDIT = (
    "systems.csv",
    "comparisons.csv",
    "substitutions.csv",
    "survivors.csv",
    "sweep.csv",
    "edits.csv",
)
_EVALUATION = (
    *("evaluation.html", "evaluation.json", "leaderboard.csv", "intervals.csv", "comparisons.csv"),
    *("sentences.csv", "sentences.parquet", "pivot_roles.csv", "tradeoff.png", "tradeoff.pdf"),
    *("table.tex", "table.md", "table.csv", "methods.md", "methods.tex", "survivors.csv"),
)
ANALYZE = OutFiles("analyze", (*_ANALYSIS, *(f"{kind}.csv" for kind in HARD_KINDS)))
AUDIT = OutFiles("audit", ("audit.html", "audit.json", *_AUDIT, "edits.parquet", "examples.tex"))
EVALUATE = OutFiles("evaluate", _EVALUATION)
SAMPLE = OutFiles(
    "preferences sample",
    ("sheet.csv", "rate.html", "key.json"),
    keep_because="it exists, and raters' answers may depend on it",
)
FIT = OutFiles("preferences fit", ("fit.json", "preferences.json"))


def write_analysis(folder: StrPath, analysis: AnalysisResult) -> list[str]:
    """Write the files of `ANALYZE`, and return their names."""
    with staged(folder, ANALYZE, [each.file for each in analysis.readings]) as stage:
        _write_examples(stage, analysis)
        analysis.fit.lexicon.save(stage / "lexicon.json")
        write_csv(stage / "pivots.csv", analysis.pivots, "%.6g")
        write_text(stage / "analysis.json", json.dumps(analysis.to_dict()) + "\n")
        write_page(stage / "report.html", "analysis.html", analysis=analysis)
    return list(ANALYZE.names)


def _write_examples(folder: Path, analysis: AnalysisResult) -> None:
    """Stream all examples to Parquet, and each kind of hard one to a CSV."""
    with ExitStack() as stack:
        streams = {k: stack.enter_context((folder / f"{k}.csv").open("wb")) for k in HARD_KINDS}
        exact, writer = stack.enter_context((folder / "examples.parquet").open("wb")), None
        for table in analysis.example_batches():
            options = csv.WriteOptions(include_header=writer is None)
            if writer is None:
                stamp = {"pivot-analysis/table": str(FORMAT_VERSION)}
                writer = parquet.ParquetWriter(exact, table.schema.with_metadata(stamp))
                stack.enter_context(writer)
            writer.write_table(table)
            for kind, stream in streams.items():
                rows = table.filter(pc.equal(table["kind"], kind)).drop_columns("kind")
                csv.write_csv(safe_table(rows), stream, options)


def write_audit(folder: StrPath, audit: AuditResult) -> list[str]:
    """Write the files of `AUDIT`, and return their names."""
    pairs, examples = audit.pairs(), audit.examples()
    drawn = {name: audit.sample(name, DRAWN_PAIRS) for name in audit.systems.index}
    with staged(folder, AUDIT, [each.file for each in audit.readings]) as stage:
        write_json(stage / "audit.json", audit.to_dict())
        write_csv(stage / "systems.csv", audit.intervals, "%.6g")
        write_csv(stage / "comparisons.csv", audit.comparisons, "%.6g")
        write_csv(stage / "substitutions.csv", audit.substitutions)
        write_csv(stage / "survivors.csv", audit.survivors)
        write_csv(stage / "sweep.csv", audit.sweep, "%.6g")
        write_csv(stage / "edits.csv", pairs)
        write_frame(stage / "edits.parquet", pairs)
        write_text(stage / "examples.tex", examples_latex(examples, drawn=drawn))
        write_page(stage / "audit.html", "audit.html", audit=audit, examples=examples, drawn=drawn)
    return list(AUDIT.names)


def write_evaluation(
    folder: StrPath, evaluation: EvaluationResult, table: ResultsTable
) -> list[str]:
    """Write the files of `EVALUATE`, and return their names."""
    from pivot_analysis.report.figures.results import tradeoff  # matplotlib is slow to load.
    from pivot_analysis.report.figures.style import paper_style, save_figure

    with staged(folder, EVALUATE, [each.file for each in evaluation.readings]) as stage:
        write_json(stage / "evaluation.json", evaluation.to_dict())
        write_csv(stage / "leaderboard.csv", evaluation.systems.reset_index(), "%.6g")
        for name in ("intervals", "comparisons", "sentences", "pivot_roles", "survivors"):
            write_csv(stage / f"{name}.csv", getattr(evaluation, name), "%.6g")
        write_frame(stage / "sentences.parquet", evaluation.sentences.astype({"id": "string"}))
        write_text(stage / "table.tex", table.to_latex())
        write_text(stage / "table.md", table.to_markdown())
        write_csv(stage / "table.csv", table.to_frame(), "%.6g")
        paragraph = methods_paragraph(evaluation, table.measures)
        write_text(stage / "methods.md", escape_markdown(paragraph) + "\n")
        write_text(stage / "methods.tex", latex_paragraph(paragraph) + "\n")
        with paper_style():
            save_figure(tradeoff(evaluation), stage / "tradeoff.png")
        png = (stage / "tradeoff.png").read_bytes()
        write_page(stage / "evaluation.html", "evaluation.html", evaluation=evaluation, plot=png)
    return list(EVALUATE.names)


def write_rating_files(folder: StrPath, key: pd.DataFrame, inputs: Iterable[StrPath] = ()) -> None:
    """Write `SAMPLE`. An earlier sample is never replaced, since answers depend on its key."""
    sheet = blinded_sheet(key)
    with staged(folder, SAMPLE, inputs) as stage:
        write_key(stage / "key.json", key)
        write_csv(stage / "sheet.csv", sheet)
        pairs = sheet.drop(columns="choice").map(escape_terminal).to_dict("records")
        write_page(stage / "rate.html", "rate.html", pairs=pairs, sheet=words_digest(key["id"]))
