"""Read the outputs of a dataset's released systems, and of those in the config."""

from collections.abc import Mapping
from typing import Any

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.records import Edition, save_system_info
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.storage import StrPath, write_frame
from pivot_analysis.workflow.job import announce


def released(
    record: StrPath,
    corpus: StrPath,
    settings: Mapping[str, Any],
    sources: Sources,
    pairs_path: StrPath,
    systems_path: StrPath,
) -> None:
    """Write all pairs as one table, and a description of each system."""
    classes = Corpus.load(corpus).classes
    pairs, systems = collect_systems(Edition.load(record), settings, classes, sources)
    write_frame(pairs_path, pairs)
    save_system_info(systems_path, systems)
    for name in settings.get("systems") or {}:
        for warning in systems[name].notes:
            announce(f"Warning: {warning}")
