"""The page of the target `agreement`."""

from pathlib import Path

from pivot_analysis.datasets.registry import Registry
from pivot_analysis.report.page import write_page
from pivot_analysis.storage import StrPath, read_frame, read_versioned
from pivot_analysis.workflow.evaluation import RATED_SCORES


def write_agreement_page(folder: StrPath, registry: Registry, path: StrPath) -> None:
    """Show the tables in `folder`. No rated text is in them."""
    tables = {file.stem: read_frame(file) for file in Path(folder).glob("*.parquet")}
    facts = read_versioned(Path(folder, "scorers.json"), *RATED_SCORES)
    write_page(path, "agreement.html", sets=registry.rated_sets, about=facts, **tables)
