"""The audit stage: every system of one dataset, under both protocols."""

from collections.abc import Mapping
from typing import Any

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.pairs import load_pairs
from pivot_analysis.datasets.records import load_system_info
from pivot_analysis.pivots.method import Method
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, write_frame
from pivot_analysis.study.audits import audit_tables
from pivot_analysis.workflow.job import announce
from pivot_analysis.workflow.parser import structure_options


def audit_dataset(
    corpus_folder: StrPath,
    pairs: StrPath,
    systems: StrPath,
    methods: Mapping[str, Method],
    settings: Mapping[str, Any],
    folder: StrPath,
) -> None:
    """Write what `audit_tables` gives, and print the warnings about the user's own systems."""
    corpus, infos = Corpus.load(corpus_folder), load_system_info(systems)
    studied = [name for name, info in infos.items() if info.role]
    structure, missing_parser = structure_options(settings)
    loaded = load_pairs(pairs, infos)
    tables, lexicon = audit_tables(corpus, loaded, studied, methods, settings, structure)
    tables["structure"]["missing_parser"] = missing_parser
    own = [name for name, info in infos.items() if info.own]
    announced = {note for info in infos.values() for note in info.notes}
    for warning in tables["warnings"]["warning"]:
        is_new = any(name in warning for name in own) and warning not in announced
        (announce if is_new else print)(f"Warning: {warning}")
    with atomic_path(folder) as partial:
        for name, table in tables.items():
            write_frame(partial / f"{name}.parquet", table)
            if name in ("summary", "pairs", "comparisons"):
                write_csv(partial / f"{name}.csv", table.assign(**corpus.info.labels))
        lexicon.save(partial / "lexicon.json")
