"""Download a dataset's released outputs and ratings, and complete its edition record."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pivot_analysis.datasets.editions import fetch_optional_files
from pivot_analysis.datasets.notices import describe_missing
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.job import announce


def edition(
    choice: StrPath, settings: Mapping[str, Any], sources: Sources, retry_token: str, path: StrPath
) -> None:
    """Write the record in `choice` to `path`, with the optional files that are missing."""
    record = fetch_optional_files(Edition.load(choice), settings, replace(sources, report=announce))
    record.save_download(path, retry_token, sources.offline)
    for line in describe_missing(record):
        announce(f"{record.title}: {line}")
