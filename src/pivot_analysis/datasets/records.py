"""The records that the data stages leave for later ones. Reading them needs no download code."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Self

from pivot_analysis.errors import InputError
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

VERSION = 1


@dataclass(frozen=True, kw_only=True)
class DownloadRecord(ABC):
    """The outcome of a download job."""

    FORMAT: ClassVar[str]
    reason: str = ""
    """Why it is unavailable."""

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a stored record."""
        return options_from(cls, read_versioned(path, cls.FORMAT, VERSION))

    @classmethod
    def load_if_valid(cls, path: StrPath) -> Self | None:
        """The record at `path`, or None if it is absent or unreadable."""
        try:
            return cls.load(path)
        except InputError:
            return None

    def save(self, path: StrPath) -> None:
        """Write what `load` reads."""
        write_versioned(path, self.FORMAT, VERSION, asdict(self))

    def update(self, path: StrPath) -> bool:
        """Replace a stored record if its `data` differs, since all that uses it is then rebuilt."""
        stored = self.load_if_valid(path)
        if stored is None or stored.data == self.data:
            return False
        self.save(path)
        return True

    @property
    @abstractmethod
    def data(self) -> object:
        """What was obtained, without the reasons for what was not."""


@dataclass(frozen=True)
class Edition(DownloadRecord):
    """The edition that a run uses of one dataset, or why there is none."""

    FORMAT = "edition"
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
    passed_over: Mapping[str, str] = field(default_factory=dict)
    """Why each better edition is unavailable."""
    files: Sequence[Mapping[str, Any]] = ()
    """The `name`, `bytes` and `sha256` of each file."""
    missing_systems: Mapping[str, str] = field(default_factory=dict)
    missing_resources: Mapping[str, str] = field(default_factory=dict)
    declared_as: str = ""
    """The edition's name in the catalog, if it is recorded under another."""
    warnings: Sequence[str] = ()
    provisional: bool = False
    """In a record of release 0.2.0: a temporary fault decided the edition, so it is not kept."""

    @property
    def data(self) -> object:
        facts = self.edition, self.title, self.about, self.credit, self.offensive
        return facts, list(self.files), list(self.missing_systems), list(self.missing_resources)


@dataclass(frozen=True)
class StopWords(DownloadRecord):
    """A list of stop words. It is not `available` if it is a substitute for the one asked for."""

    FORMAT = "stop-words"
    source: str
    """`authors` or `project`."""
    words: Sequence[str]
    available: bool = True

    @property
    def data(self) -> object:
        return self.source, list(self.words)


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
    own: bool = False
    """Whether it comes from the config. Its `notes` are then warnings from reading its files."""
    model: str | None = None
    """For a further run of `CG` or `CA` that has no `role`."""
    failure: str = ""
    """How it collapsed or failed to learn. Such a system is measured, and carries no claim."""
    readings: Sequence[str] = ()
    """How each of a user's files was read."""


def load_system_info(path: StrPath) -> dict[str, SystemInfo]:
    """Each of a dataset's systems, missing ones included."""
    stored = read_versioned(path, "systems", VERSION)["systems"]
    return {name: options_from(SystemInfo, entry) for name, entry in stored.items()}


def save_system_info(path: StrPath, systems: Mapping[str, SystemInfo]) -> None:
    """Write what `load_system_info` reads."""
    stored = {name: asdict(info) for name, info in systems.items()}
    write_versioned(path, "systems", VERSION, {"systems": stored})
