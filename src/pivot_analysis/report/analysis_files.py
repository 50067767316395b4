"""The files of `pivots analyze --out`."""

import json
from contextlib import ExitStack
from pathlib import Path

import pyarrow.compute as pc
from pyarrow import csv, parquet

from pivot_analysis.pivots.analysis import FORMAT_VERSION, AnalysisResult
from pivot_analysis.pivots.examples import KINDS
from pivot_analysis.report.out_folder import OutFiles, staged
from pivot_analysis.report.page import write_page
from pivot_analysis.spreadsheet import safe_table, write_csv
from pivot_analysis.storage import StrPath, write_text

HARD_KINDS = KINDS[1:]
_NAMES = ("report.html", "analysis.json", "lexicon.json", "pivots.csv", "examples.parquet")
FILES = OutFiles("analyze", (*_NAMES, *(f"{kind}.csv" for kind in HARD_KINDS)))


def write_analysis(folder: StrPath, analysis: AnalysisResult) -> list[str]:
    """Write `FILES`. Other files in the folder stay, and so do these if anything fails."""
    with staged(folder, FILES, [each.file for each in analysis.readings]) as stage:
        _write_examples(stage, analysis)
        analysis.fit.lexicon.save(stage / "lexicon.json")
        write_csv(stage / "pivots.csv", analysis.pivots, "%.6g")
        write_text(stage / "analysis.json", json.dumps(analysis.to_dict()) + "\n")
        write_page(stage / "report.html", "analysis.html", analysis=analysis)
    return list(FILES.names)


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
