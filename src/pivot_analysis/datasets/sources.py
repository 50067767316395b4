"""The settings that say where files may come from."""

import os
import sys
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pivot_analysis.datasets.registry import Registry, digest, load_registry
from pivot_analysis.errors import InputError, PivotError

DEFAULT_CACHE = "resources"
RUN_VARIABLE = "PIVOT_RUN_ID"
"""Set by the workflow, so that only one of its jobs waits for an unreachable server."""

_SWITCH = {"1": True, "true": True, "yes": True, "on": True}
_SWITCH |= {"": False, "0": False, "false": False, "no": False, "off": False}


class Unavailable(PivotError):
    """No source has a file. A fault on this machine is a plain `PivotError`."""

    def __init__(self, reason: str, temporary: bool = False) -> None:
        super().__init__(reason)
        self.temporary = temporary
        """Whether a retry may succeed, as after a rate limit, a time-out or a server error."""

    @classmethod
    def of(cls, failures: Sequence[Self], subject: str = "") -> Self:
        """One error for the failures of several sources."""
        reasons = "; ".join(dict.fromkeys(map(str, failures)))
        temporary = any(failure.temporary for failure in failures)
        return cls(f"{subject}: {reasons}" if subject else reasons, temporary)


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%dT%H%M%S')}-{uuid.uuid4().hex[:8]}"


@dataclass(frozen=True)
class Sources:
    """The cache, the mirror, the user's own archives, and how to treat the network."""

    cache: Path = Path(DEFAULT_CACHE)
    mirror: Path | str | None = None
    """A folder, or as a string a URL."""
    offline: bool = False
    local: Mapping[str, Path] = field(default_factory=dict)
    """The user's copies of archives, by the archives' names in the registry."""
    extra_registry: str | None = None
    connect_timeout: float = 5
    read_timeout: float = 30
    retries: int = 3
    max_wait: float = 300
    """The longest `Retry-After`, in seconds, that a run waits for."""
    report: Callable[[str], None] = lambda line: print(line, file=sys.stderr)
    """Shows a line of progress."""
    run: str = field(default_factory=lambda: os.environ.get(RUN_VARIABLE) or new_run_id())

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """Read the top-level config keys, which the `PIVOT_*` variables override."""
        switch = os.environ.get("PIVOT_OFFLINE", "")
        if switch.strip().lower() not in _SWITCH:
            raise InputError(f"PIVOT_OFFLINE must be 1 or 0, not {switch!r}.")
        local = {"bundle": config.get("bundle"), **(config.get("archives") or {})}
        cache = os.environ.get("PIVOT_CACHE") or config.get("cache") or DEFAULT_CACHE
        return cls(
            cache=Path(cache).expanduser(),
            mirror=_mirror(os.environ.get("PIVOT_MIRROR") or config.get("mirror")),
            offline=_SWITCH[switch.strip().lower()] or bool(config.get("offline")),
            local={name: Path(path).expanduser() for name, path in local.items() if path},
            extra_registry=config.get("registry"),
            **(config.get("download") or {}),
        )

    @property
    def registry(self) -> Registry:
        return load_registry(self.extra_registry)

    def fingerprint(self) -> str:
        """Changes with any setting that could make a missing file available."""
        return digest([self.cache, self.mirror, self.offline, sorted(self.local.items())])


def _mirror(setting: str | None) -> Path | str | None:
    if not setting:
        return None
    if setting.lower().startswith(("http://", "https://")):
        return setting.rstrip("/")
    if setting.lower().startswith("file://"):
        return Path(url2pathname(urlsplit(setting).path))
    if "://" in setting:
        raise InputError(f"The mirror must be a folder or an http(s) URL, not {setting!r}.")
    return Path(setting).expanduser()
