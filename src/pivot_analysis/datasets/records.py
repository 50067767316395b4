"""The records that the data stages leave for later ones. Reading them needs no download code."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

EDITION_VERSION = SYSTEMS_VERSION = STOP_WORDS_VERSION = 1
Record = dict[str, Any]
Described = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Edition:
    """The edition that a run uses of one dataset, or why there is none."""

    dataset: str
    title: str
    available: bool
    edition: str
    kind: str
    offensive: bool = False
    evaluation_only: bool = False
    about: str = ""
    credit: str = ""
    licence: str = ""
    notes: Sequence[str] = ()
    reason: str = ""
    passed_over: Mapping[str, str] = field(default_factory=dict)
    """Why each better edition is unavailable."""
    files: Sequence[Mapping[str, Any]] = ()
    """The `name`, `bytes` and `sha256` of each file."""
    missing_systems: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, path: StrPath) -> "Edition":
        """Read a stored record."""
        return options_from(cls, read_versioned(path, "edition", EDITION_VERSION))


@dataclass(frozen=True)
class SystemInfo:
    """What is known about one of a dataset's systems besides its pairs."""

    kind: str
    role: str | None = None
    """The model of the paper that it stands for: `CG` or `CA`."""
    credit: str = ""
    licence: str = ""
    tokenized: bool = True
    status: str = "ok"
    reason: str = ""
    pairs: int = 0
    notes: Sequence[str] = ()


def load_system_info(path: StrPath) -> dict[str, SystemInfo]:
    """Each of a dataset's systems, missing ones included."""
    stored = read_versioned(path, "systems", SYSTEMS_VERSION)["systems"]
    return {name: options_from(SystemInfo, entry) for name, entry in stored.items()}


def save_system_info(path: StrPath, systems: Mapping[str, SystemInfo]) -> None:
    """Write what `load_system_info` reads."""
    stored = {name: asdict(info) for name, info in systems.items()}
    write_versioned(path, "systems", SYSTEMS_VERSION, {"systems": stored})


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
