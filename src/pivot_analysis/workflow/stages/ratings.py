"""Getting the public ratings from the cache, the mirror or the network."""

import pandas as pd

from pivot_analysis.datasets.ratings import LI, MIR, read_li, read_mir
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import fetch_resource
from pivot_analysis.storage import StrPath, read_frame, write_frame

STUDIES = {"yelp": (LI, MIR), "amazon": (LI,)}
RESOURCES = {LI: "li_ratings", MIR: "mir_ratings"}


def fetch_ratings(dataset: str, released: StrPath, sources: Sources, path: StrPath) -> list[str]:
    """Write a dataset's ratings, matched to its systems. Returns why any are unavailable."""
    pairs = read_frame(released)
    tables, missing = [], []
    for study in STUDIES[dataset]:
        try:
            files = fetch_resource(RESOURCES[study], sources)
        except Unavailable as error:
            missing.append(f"{study} et al.'s ratings are unavailable: {error}")
            continue
        if study == LI:
            own = files[f"evaluation/human_ratings/ratings-{dataset}.csv"]
            tables.append(read_li(own, pairs))
        else:
            tables.append(read_mir(files, pairs))
    write_frame(path, pd.concat(tables, ignore_index=True) if tables else pd.DataFrame())
    return missing
