"""Record the stop words of the released protocol."""

from dataclasses import replace

from pivot_analysis.datasets.notices import describe_stop_words
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.stop_words import fetch_stop_words
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.job import announce


def stop_words(source: str, sources: Sources, retry_token: str, path: StrPath) -> None:
    """Write the list named `source` to `path`."""
    words = fetch_stop_words(source, replace(sources, report=announce))
    words.save_download(path, retry_token, sources.offline)
    if not words.available:
        announce(describe_stop_words(words))
