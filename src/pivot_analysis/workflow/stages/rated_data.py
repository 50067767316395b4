"""Fetching a corpus for the target `agreement`, with the rated sets that are scored on it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.datasets.declared import declared_corpus
from pivot_analysis.datasets.editions import fetch_optional_files
from pivot_analysis.datasets.rated_sets import load_rated_set
from pivot_analysis.datasets.ratings import sample_sources
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.storage import StrPath, atomic_path, write_frame


def fetch_rated(
    name: str, settings: Mapping[str, Any], sources: Sources, seed: int, folder: StrPath
) -> None:
    """Write `corpus`, `rated.parquet` and `released.parquet`. A missing file is an error."""
    corpus, edition = declared_corpus(name, sources, seed, settings.get("edition"))
    edition = fetch_optional_files(edition, {}, sources)
    if edition.missing_systems:
        raise Unavailable.of([*map(Unavailable, edition.missing_systems.values())], edition.title)
    released, tables = collect_systems(edition, {}, corpus.classes, sources)[0], []
    for key, declared in sources.registry.rated_sets.items():
        if name in declared.corpora:
            table = sample_sources(
                load_rated_set(declared, released, sources), declared.sources, seed
            )
            tables.append(table[table["corpus"] == name].assign(rated_set=key))
    with atomic_path(folder) as partial:
        corpus.save(Path(partial, "corpus"))
        write_frame(partial / "rated.parquet", pd.concat(tables, ignore_index=True))
        write_frame(partial / "released.parquet", released)
