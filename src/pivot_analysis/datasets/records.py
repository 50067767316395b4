"""The records that the data stages leave for later ones. Reading them needs no download code."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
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
    provisional: bool = False
    """Whether a temporary fault affected it, so that the next run tries again."""
    retry_token: str = ""
    """A rule parameter that changes to make Snakemake rerun the job. Stored as `attempt`."""

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a stored record."""
        stored = read_versioned(path, cls.FORMAT, VERSION)
        return options_from(cls, stored | {"retry_token": stored.get("attempt")})

    @classmethod
    def load_if_valid(cls, path: StrPath) -> Self | None:
        """The record at `path`, or None if it is absent or unreadable."""
        try:
            return cls.load(path)
        except InputError:
            return None

    def save(self, path: StrPath) -> None:
        """Write what `load` reads."""
        stored = asdict(self)
        stored["attempt"] = stored.pop("retry_token")
        write_versioned(path, self.FORMAT, VERSION, stored)

    def save_download(self, path: StrPath, retry_token: str, offline: bool = False) -> None:
        """Save a job's record. After a retry that gained nothing, the file stays as it is.

        An `offline` job could not retry, so what it still lacks stays provisional.
        """
        stored = self.load_if_valid(path)
        pending = stored is not None and stored.provisional
        provisional = self.provisional or (pending and offline and not self.complete)
        if not (stored and pending and provisional and self.data == stored.data):
            replace(self, retry_token=retry_token, provisional=provisional).save(path)

    @property
    @abstractmethod
    def complete(self) -> bool:
        """Whether everything that was asked for was obtained."""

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

    @property
    def complete(self) -> bool:
        return not (self.passed_over or self.missing_systems or self.missing_resources)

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
    def complete(self) -> bool:
        return self.available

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


def load_system_info(path: StrPath) -> dict[str, SystemInfo]:
    """Each of a dataset's systems, missing ones included."""
    stored = read_versioned(path, "systems", VERSION)["systems"]
    return {name: options_from(SystemInfo, entry) for name, entry in stored.items()}


def save_system_info(path: StrPath, systems: Mapping[str, SystemInfo]) -> None:
    """Write what `load_system_info` reads."""
    stored = {name: asdict(info) for name, info in systems.items()}
    write_versioned(path, "systems", VERSION, {"systems": stored})
