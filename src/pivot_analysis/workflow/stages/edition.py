"""Choose a dataset's edition, download it and record the choice."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.notices import describe_choice
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.job import announce


def edition(
    dataset: str, settings: Mapping[str, Any], sources: Sources, retry_token: str, path: StrPath
) -> None:
    """Write the record at `path`. An edition that is already recorded there is kept."""
    chosen = choose_edition(dataset, settings, sources, Edition.load_if_valid(path))
    replace(chosen, retry_token=retry_token).save(path)
    announce(describe_choice(chosen))
