"""Choose editions again, and retry everything that was unavailable."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pivot_analysis.datasets.editions import choose_edition
from pivot_analysis.datasets.notices import describe_choice
from pivot_analysis.datasets.records import Edition, StopWords
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.stop_words import fetch_stop_words
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.evaluation import forget_failures
from pivot_analysis.workflow.job import announce


def refresh(
    records: Mapping[str, StrPath],
    stop_words: StrPath,
    model_records: Sequence[StrPath],
    config: Mapping[str, Any],
) -> None:
    """Rewrite only the records that change, so that nothing else is rebuilt."""
    sources, changed = Sources.from_config(config), []
    for name, path in records.items():
        held = Edition.load_if_valid(path)
        chosen = choose_edition(name, config["datasets"][name] or {}, sources)
        announce(describe_choice(chosen))
        if held and not chosen.has_same_data(held):
            replace(chosen, retry_token=held.retry_token).save(path)
            changed.append(name)
    substitute = StopWords.load_if_valid(stop_words)
    if substitute and not substitute.available:
        words = fetch_stop_words("authors", sources)
        if words.available:
            replace(words, retry_token=substitute.retry_token).save(stop_words)
            changed.append("stop words")
    if forget_failures(model_records):
        changed.append("models")
    announce(f"Changed: {', '.join(changed)}. Run again to rebuild." if changed else "No change.")
