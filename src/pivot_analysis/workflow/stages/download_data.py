"""Verify or fetch every data file that later jobs read."""

from collections.abc import Iterable, Mapping
from typing import Any

from pivot_analysis.datasets.editions import fetch_again, recorded_files
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.job import announce


def download_data(records: Iterable[StrPath], config: Mapping[str, Any]) -> None:
    """Fill the cache for the editions in `records`."""
    sources = Sources.from_config(config)
    registry = sources.registry
    for edition in map(Edition.load, records):
        if not edition.available or (config["datasets"][edition.dataset] or {}).get("path"):
            continue
        recorded_files(edition, sources)
        dataset = registry.dataset(edition.dataset)
        for name, system in dataset.systems.items():
            if name not in edition.missing_systems:
                fetch_again(system.references(), edition, sources)
        for name in dataset.resources:
            if name not in edition.missing_resources:
                fetch_again(registry.resources[name], edition, sources)
    announce(f"What has arrived is in {sources.cache}. Later jobs need no network for it.")
