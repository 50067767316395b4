"""The records that the data stages leave for later ones. Reading them needs no download code."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Self

from pivot_analysis.errors import InputError
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

VERSION = 1


@dataclass(frozen=True, kw_only=True)
class DownloadRecord:
    """The outcome of a download job."""

    FORMAT: ClassVar[str]
    reason: str = ""
    """Why it is unavailable."""
    retry_token: str = ""
    """The job's parameter of that name. It is stored as `attempt`."""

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

    def has_same_data(self, other: Self) -> bool:
        """Whether the records differ only in their descriptions."""
        same_corpus = self.edition == other.edition and list(self.files) == list(other.files)
        return same_corpus and self.missing_systems.keys() == other.missing_systems.keys()


@dataclass(frozen=True)
class StopWords(DownloadRecord):
    """A list of stop words. It is not `available` if it is a substitute for the one asked for."""

    FORMAT = "stop-words"
    source: str
    """`authors` or `project`."""
    words: Sequence[str]
    available: bool = True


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
