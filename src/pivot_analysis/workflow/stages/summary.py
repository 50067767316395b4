"""The `summary` stage: every dataset's results in one set of tables, and the verdicts."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.datasets.records import Edition, StopWords, load_system_info
from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, read_frame
from pivot_analysis.study.results import AUDIT_TABLES, PIVOT_TABLES, STUDY_TABLES, Results
from pivot_analysis.study.summary import add_summary_tables
from pivot_analysis.version import __version__

_LIBRARIES = (
    *("snakemake", "numpy", "scipy", "pandas", "pyarrow", "regex", "Levenshtein", "torch"),
    *("transformers", "sacrebleu", "matplotlib", "seaborn", "spacy"),
)


def summarize(
    folder: StrPath,
    reproduction: StrPath,
    settings: Mapping[str, Any],
    *,
    edition_files: Sequence[StrPath],
    stop_words: StrPath,
    **analyses: Sequence[StrPath],
) -> None:
    """Write the summary folder and reproduction.csv from the rule's inputs.

    Each of `analyses` has a path for each available dataset, in the order of `edition_files`.
    """
    editions = {edition.dataset: edition for edition in map(Edition.load, edition_files)}
    parts: dict[str, list[pd.DataFrame]] = {}
    for i, edition in enumerate(each for each in editions.values() if each.available):
        labels = {"dataset": edition.dataset, "edition": edition.edition, "kind": edition.kind}
        for name, table in _read_tables({key: paths[i] for key, paths in analyses.items()}):
            if len(table):
                parts.setdefault(name, []).append(pd.DataFrame(labels, table.index).join(table))
    tables = {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}
    authors = StopWords.load(stop_words).source == "authors"
    results = Results(editions, tables, authors, settings, _versions())
    add_summary_tables(results, settings["seed"])
    results.save(folder)
    write_csv(reproduction, results.tables["reproduction"].round(4), "%.10g")


def _read_tables(paths: Mapping[str, StrPath]) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in STUDY_TABLES:
        yield name, read_frame(Path(paths["study"], f"{name}.parquet"))
    for protocol in PROTOCOLS:
        for name in PIVOT_TABLES:
            table = read_frame(Path(paths[protocol], f"{name}.parquet"))
            yield name, table.assign(protocol=protocol)
    systems = pd.DataFrame(
        {"system": name, "system_kind": info.kind, "role": info.role or ""}
        | {key: getattr(info, key) for key in ("status", "reason", "pairs", "credit")}
        | {"notes": " ".join(info.notes)}
        for name, info in load_system_info(paths["systems"]).items()
    )
    yield "systems", systems
    for name, file in AUDIT_TABLES.items():
        table = read_frame(Path(paths["audit"], f"{file}.parquet"))
        if len(table) and "system" in table:
            table = table.merge(systems[["system", "system_kind", "role"]], on="system")
        yield name, table
    yield "swap", read_frame(paths["swap"])


def _versions() -> dict[str, str]:
    versions = {"pivot-analysis": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # A conda environment holds only some.
            versions[library] = metadata.version(library)
    return versions
