"""The files of `pivots audit --out`."""

from pivot_analysis.audit.result import AuditResult
from pivot_analysis.report.example_files import examples_latex
from pivot_analysis.report.out_folder import OutFiles, staged
from pivot_analysis.report.page import write_page
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, write_frame, write_json, write_text

_TABLES = ("systems.csv", "comparisons.csv", "substitutions.csv", "sweep.csv", "edits.csv")
FILES = OutFiles("audit", ("audit.html", "audit.json", *_TABLES, "edits.parquet", "examples.tex"))


def write_audit(folder: StrPath, audit: AuditResult) -> list[str]:
    """Write `FILES`. Other files in the folder stay, and so do these if anything fails."""
    pairs, examples = audit.pairs(), audit.examples()
    with staged(folder, FILES, [each.file for each in audit.readings]) as stage:
        write_json(stage / "audit.json", audit.to_dict())
        write_csv(stage / "systems.csv", audit.intervals, "%.6g")
        write_csv(stage / "comparisons.csv", audit.comparisons, "%.6g")
        write_csv(stage / "substitutions.csv", audit.substitutions)
        write_csv(stage / "sweep.csv", audit.sweep, "%.6g")
        write_csv(stage / "edits.csv", pairs)
        write_frame(stage / "edits.parquet", pairs)
        write_text(stage / "examples.tex", examples_latex(examples))
        write_page(stage / "audit.html", "audit.html", audit=audit, examples=examples)
    return list(FILES.names)
