"""The workflow's summary stage: all datasets together, and the verdicts."""

import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from typing import Any

import pandas as pd

from pivot_analysis.datasets.records import read_stop_words
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, write_frame, write_versioned
from pivot_analysis.study.claims import claim_cases, claim_table, claim_verdicts
from pivot_analysis.study.constructed import baseline_histograms
from pivot_analysis.study.correlation import correlation_points, correlations
from pivot_analysis.study.findings import finding_tables
from pivot_analysis.study.results import PROVENANCE_VERSION, Results
from pivot_analysis.study.verdicts import verdict_table
from pivot_analysis.version import __version__

_LIBRARIES = (
    *("snakemake", "numpy", "scipy", "pandas", "pyarrow", "regex", "Levenshtein", "torch"),
    *("transformers", "sacrebleu", "matplotlib", "seaborn"),
)


def _versions() -> dict[str, str]:
    versions = {"pivot-analysis": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # A conda environment holds only some.
            versions[library] = metadata.version(library)
    return versions


def conclude(results: Results, seed: int) -> None:
    """Add the tables that span datasets: correlations, claims, findings and `reproduction`."""
    tables = results.tables
    tables["histogram"] = pd.concat([tables.get("histogram"), baseline_histograms()])
    tables["points"] = correlation_points(results)
    tables["correlations"] = correlations(tables["points"], seed)
    tables["claim_cases"] = cases = claim_cases(results)
    tables["claims"] = claims = claim_table(cases)
    tables["findings"], tables["finding_cases"] = finding_tables(results)
    verdicts = pd.concat([verdict_table(results), claim_verdicts(claims, cases)], ignore_index=True)
    numbers = dict.fromkeys(("published", "measured", "low", "high"), float)
    tables["reproduction"] = verdicts.astype(numbers)


def summarize(
    results_folder: StrPath,
    editions: Sequence[StrPath],
    stop_words: StrPath,
    settings: Mapping[str, Any],
    folder: StrPath,
    reproduction: StrPath,
) -> None:
    """Write every table as Parquet and CSV, `provenance.json`, and `reproduction.csv`."""
    results = Results.gather(results_folder, editions, read_stop_words(stop_words)[1])
    conclude(results, settings["seed"])
    provenance = {
        "versions": _versions(),
        "settings": settings,
        "stop_words": "authors" if results.authors_stop_words else "project",
        "editions": results.editions,
    }
    with atomic_path(folder) as partial:
        for name, table in results.tables.items():
            write_frame(partial / f"{name}.parquet", table)
            if name != "reproduction" and not name.endswith("examples"):
                write_csv(partial / f"{name}.csv", table, "%.10g")
        write_versioned(partial / "provenance.json", "provenance", PROVENANCE_VERSION, provenance)
    write_csv(reproduction, results.tables["reproduction"].round(4), "%.10g")
