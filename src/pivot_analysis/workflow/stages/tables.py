"""The `tables` stage: Tables 1 to 6 as CSV, Markdown and LaTeX."""

from collections.abc import Iterable
from pathlib import Path

from pivot_analysis.report.table_files import write_table
from pivot_analysis.report.tables import paper_tables
from pivot_analysis.storage import StrPath
from pivot_analysis.study.results import Results


def write_tables(summary: StrPath, paths: Iterable[StrPath]) -> None:
    """Write each of `paths`, whose name says which table and which format."""
    tables = paper_tables(Results.load(summary))
    for path in map(Path, paths):
        write_table(path, tables[path.stem])
