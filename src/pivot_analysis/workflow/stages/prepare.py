"""Encode a dataset's corpus."""

from collections.abc import Mapping
from typing import Any

from pivot_analysis.datasets.prepare import prepare
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.job import announce


def prepare_corpus(
    record: StrPath, settings: Mapping[str, Any], sources: Sources, seed: int, folder: StrPath
) -> None:
    """Save the corpus of the edition in `record` to `folder`."""
    corpus = prepare(Edition.load(record), settings, sources, seed)
    corpus.save(folder)
    for warning in corpus.info.warnings:
        announce(f"Warning: {warning}")
