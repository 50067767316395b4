"""What the download and data rules need while Snakemake plans a run."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pivot_analysis.datasets import editions, notices
from pivot_analysis.datasets.records import held_record, read_record, read_stop_word_record
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.errors import InputError
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.config import suggestion

Settings = Mapping[str, Any]


def check_datasets(datasets: Mapping[str, Settings | None], sources: Sources) -> None:
    """Refuse settings that the schema allows and that could only be a slip."""
    own_keys = {*editions.CHOICE_KEYS, *editions.READER_KEYS} - {"edition"}
    for name, entry in datasets.items():
        settings = picked(entry or {}, entry or {})
        if "path" in settings:
            if "edition" in settings:
                raise InputError(f"'datasets.{name}.edition': a dataset with a path has none.")
        elif name not in sources.registry.datasets:
            hint = suggestion(name, sources.registry.datasets)
            raise InputError(f"'datasets.{name}' is not in the registry and has no path. {hint}")
        elif stray := sorted(own_keys & settings.keys()):
            raise InputError(f"'datasets.{name}.{stray[0]}' applies only together with a path.")
        else:
            editions.ranked_editions(name, sources, settings.get("edition"))


def refresh_targets(datasets: Sequence[str]) -> dict[str, list[str]]:
    """The datasets that each refresh target covers."""
    return {"refresh": list(datasets)} | {f"refresh_{name}": [name] for name in datasets}


def picked(settings: Settings, keys: Iterable[str]) -> dict[str, Any]:
    """Those of `keys` that are set."""
    return {key: settings[key] for key in keys if settings.get(key) is not None}


def own_files(entries: Iterable[Settings]) -> list[str]:
    """The files behind the paths that users gave. The job reports one that does not exist."""
    given = [entry[key] for entry in entries for key in ("path", "sources") if entry.get(key)]
    paths = [path for value in given for path in ([value] if isinstance(value, str) else value)]
    return [str(file) for path in paths for file in editions.local_files(path)]


def attempt(record: StrPath, sources: Sources) -> str:
    """A parameter that makes a download job run again only if it failed and the sources changed.

    The job stores the value in its record. Once the record says `available`, that stored value is
    given back, and so Snakemake sees no change whatever happens to the mirror setting.
    """
    with suppress(OSError, ValueError, KeyError):
        held = json.loads(Path(record).read_bytes())
        if held["available"]:
            return str(held["attempt"])
    return sources.fingerprint()


def scaled_by_record(base: float, per_mb: float) -> Callable[..., int]:
    """A resource function like `scaled`, for the files that an edition record names."""

    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        record = held_record(input.record) or {"files": []}
        megabytes = sum(file["bytes"] for file in record["files"]) / 1e6
        return int((base + per_mb * megabytes) * attempt)

    return amount


def give_up(paths: Sequence[StrPath]) -> str:
    """The error for these unavailable datasets. Their records go, so the next run tries again."""
    message = notices.nothing_available_message([read_record(path) for path in paths])
    for path in paths:
        Path(path).unlink()
    return message


def closing_message(paths: Iterable[StrPath], stop_words: Path, sources: Sources) -> str:
    """What to say about the records that exist among `paths`."""
    records = [record for path in paths if (record := held_record(path))]
    words = read_stop_word_record(stop_words) if stop_words.exists() else None
    return notices.closing_message(records, sources, words) if records else ""
