"""The records that the data stages leave for later ones. Reading them needs no download code."""

from collections.abc import Mapping
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

EDITION_VERSION = SYSTEMS_VERSION = STOP_WORDS_VERSION = 1
PAIR_COLUMNS = ["system", "source", "output", "target", "source_class", "id"]
Record = dict[str, Any]
Described = dict[str, dict[str, Any]]


def read_record(path: StrPath) -> Record:
    """The edition that was chosen for a dataset."""
    return read_versioned(path, "edition", EDITION_VERSION)


def write_record(path: StrPath, record: Mapping[str, Any]) -> None:
    write_versioned(path, "edition", EDITION_VERSION, record)


def held_record(path: StrPath) -> Record | None:
    """The record at `path`, or None if there is none that can be read."""
    try:
        return read_record(path)
    except InputError:
        return None


def read_systems(path: StrPath) -> Described:
    """A description of each of a dataset's systems, missing ones included."""
    return read_versioned(path, "systems", SYSTEMS_VERSION)["systems"]


def write_systems(path: StrPath, described: Described) -> None:
    write_versioned(path, "systems", SYSTEMS_VERSION, {"systems": described})


def read_stop_word_record(path: StrPath) -> Record:
    """`words`, their `source`, whether the list asked for was `available`, and if not why."""
    return read_versioned(path, "stop-words", STOP_WORDS_VERSION)


def write_stop_words(path: StrPath, record: Mapping[str, Any]) -> None:
    write_versioned(path, "stop-words", STOP_WORDS_VERSION, record)


def read_stop_words(path: StrPath) -> tuple[list[str], bool]:
    """The words, and whether they are the authors' list."""
    record = read_stop_word_record(path)
    return record["words"], record["source"] == "authors"
