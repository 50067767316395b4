"""Match the public human ratings of a dataset to its released outputs."""

import pandas as pd

from pivot_analysis.datasets.editions import fetch_again
from pivot_analysis.datasets.ratings import read_resource
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.storage import StrPath, read_frame, write_frame


def match_ratings(record: StrPath, released: StrPath, sources: Sources, path: StrPath) -> None:
    """Write the ratings that the edition in `record` does not list as missing."""
    edition, pairs = Edition.load(record), read_frame(released)
    tables = []
    for name in sources.registry.dataset(edition.dataset).resources:
        if name in edition.missing_resources:
            continue
        paths = fetch_again(sources.registry.resources[name], edition, sources)
        tables.append(read_resource(name, paths, edition.dataset, pairs))
    write_frame(path, pd.concat(tables, ignore_index=True) if tables else pd.DataFrame())
