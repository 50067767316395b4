"""Verify or fetch every data file that later jobs read."""

from collections.abc import Iterable, Mapping
from typing import Any

from pivot_analysis.datasets.editions import recorded_files
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import Store
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.job import announce


def download_data(records: Iterable[StrPath], config: Mapping[str, Any]) -> None:
    """Fill the cache for the editions in `records`."""
    sources = Sources.from_config(config)
    store = Store(sources)
    own = {name for name, entry in config["datasets"].items() if entry and entry.get("path")}
    editions = [e for e in map(Edition.load, records) if e.available and e.dataset not in own]
    for edition in editions:
        recorded_files(edition, sources)
        for name, system in store.registry.dataset(edition.dataset).systems.items():
            if name not in edition.missing_systems:
                store.fetch(system.references())
    for name, references in store.registry.resources.items() if editions else ():
        try:
            store.fetch(references)
        except Unavailable as error:
            announce(f"Not downloaded: {name} ({error})")
    announce(f"The data is in {sources.cache}. Later jobs need no network for it.")
