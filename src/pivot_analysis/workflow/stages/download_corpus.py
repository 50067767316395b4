"""Choose a dataset's edition, download its corpus and record the choice."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.notices import describe_choice
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.job import announce


def download_corpus(
    dataset: str,
    settings: Mapping[str, Any],
    sources: Sources,
    retry_token: str,
    record: StrPath,
    path: StrPath,
) -> None:
    """Write the choice to `path`. One that is already there, or else in `record`, is kept."""
    stored = Edition.load_if_valid(path) or Edition.load_if_valid(record)
    chosen = choose_edition(dataset, settings, replace(sources, report=announce), stored)
    chosen.save_download(path, retry_token, sources.offline)
    announce(describe_choice(chosen))
