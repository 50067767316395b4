"""The `tables` stage: Tables 1 to 6 as CSV, Markdown and LaTeX, and example pairs as LaTeX."""

from collections.abc import Iterable
from pathlib import Path

from pivot_analysis.report.example_files import examples_latex
from pivot_analysis.report.table_files import write_table
from pivot_analysis.report.tables import paper_tables
from pivot_analysis.storage import StrPath, write_text
from pivot_analysis.study.results import Results


def write_tables(summary: StrPath, paths: Iterable[StrPath], examples: StrPath) -> None:
    """Write each of `paths`, whose name says which table and which format, and `examples`."""
    results = Results.load(summary)
    tables = paper_tables(results)
    for path in map(Path, paths):
        write_table(path, tables[path.stem])
    quoted = {name: results.frame("kind_examples", dataset=name) for name in results.datasets}
    parts = (
        examples_latex(rows, results.label(name)) for name, rows in quoted.items() if len(rows)
    )
    write_text(examples, "\n".join(parts))
