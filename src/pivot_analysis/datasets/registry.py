"""The declared datasets, their editions and released systems, read from ``catalog/``."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from pivot_analysis.errors import InputError

CATALOG = Path(__file__).with_name("catalog")
KINDS = ("full", "variant", "reduced", "stand-in")
"""Kinds of edition, the most faithful first."""
SPLITS = ("train", "dev", "test")
NO_LICENCE = "none stated"

_GITHUB = "https://raw.githubusercontent.com"
_FILE_KEYS = ("lines", "labels", "table", "tabs", "csv", "sources", "outputs")
_BRACES = re.compile(r"\{([^{}]*)\}")

Entry = dict[str, Any]


@dataclass(frozen=True)
class Remote:
    """A file of a repository at a pinned commit."""

    path: str
    """Where it lies below the root of a mirror or the cache."""
    url: str
    checksum: str
    """``sha256:HEX``, or ``git:HEX`` for a git blob's SHA-1."""
    origin: str
    licence: str


@dataclass(frozen=True)
class Archive:
    """A set of files with no known checksum, which users may hold themselves."""

    name: str
    title: str
    setting: str
    url: str | None = None
    folder_url: str | None = None


@dataclass(frozen=True)
class Member:
    """A file at any depth of an archive."""

    archive: Archive
    name: str
    licence: str = NO_LICENCE

    @property
    def path(self) -> str:
        return f"archives/{self.archive.name}/{self.name}"

    @property
    def origin(self) -> str:
        return self.archive.title


def expand(pattern: str) -> list[str]:
    """``a.{0,1}`` becomes ``a.0`` and ``a.1``."""
    match = _BRACES.search(pattern)
    if match is None:
        return [pattern]
    head, tail = pattern[: match.start()], pattern[match.end() :]
    return [name for part in match[1].split(",") for name in expand(head + part + tail)]


def parts(edition: Entry, split: str) -> list[str | Entry]:
    """The one or more declarations that make up a split."""
    declared = edition.get(split, [])
    return declared if isinstance(declared, list) else [declared]


def references(declared: str | Entry) -> list[str]:
    """Every ``alias:path`` that an edition, one of its parts or a system names."""

    def walk(node: str | Entry) -> Iterator[str]:
        if isinstance(node, str):
            yield from expand(node)
            return
        for key in _FILE_KEYS:
            if key in node:
                yield from expand(node[key])
        for split in SPLITS:
            for part in parts(node, split):
                yield from walk(part)

    return list(dict.fromkeys(walk(declared)))


class Registry:
    """The catalog folders, of which a later one adds to or replaces an earlier one's entries."""

    def __init__(self, *folders: Path) -> None:
        self.datasets: dict[str, Entry] = {}
        self._sources: dict[str, Entry] = {"repositories": {}, "archives": {}, "resources": {}}
        self._checksums: dict[str, str] = {}
        for folder in folders:
            self._read(folder)
        self.datasets = dict(
            sorted(self.datasets.items(), key=lambda item: (item[1].get("order", 100), item[0]))
        )

    def _read(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"registry: {folder} is not a folder.")
        if (sources := folder / "sources.yaml").exists():
            declared = read_yaml(sources)
            for section, entries in self._sources.items():
                entries.update(declared.get(section, {}))
        if (checksums := folder / "checksums.tsv").exists():
            for line in checksums.read_text(encoding="utf-8-sig").splitlines():
                if line.strip() and not line.startswith("#"):
                    reference, _, checksum = line.partition("\t")
                    self._checksums[reference] = checksum.strip()
        for path in folder.glob("datasets/*.yaml"):
            self.datasets[path.stem] = _checked(read_yaml(path), path)

    @property
    def resources(self) -> list[str]:
        return list(self._sources["resources"])

    def dataset(self, name: str) -> Entry:
        if name not in self.datasets:
            raise InputError(
                f"There is no dataset '{name}'. Choose from {', '.join(self.datasets)}, "
                f"or set datasets.{name}.path to use your own."
            )
        return self.datasets[name]

    def resource(self, name: str) -> list[str]:
        """The references of a named resource, such as ``li_ratings``."""
        return expand(self._sources["resources"][name])

    def file(self, reference: str) -> Remote | Member:
        alias, _, name = reference.partition(":")
        if name.startswith("/") or ".." in name.split("/"):
            raise InputError(f"The registry's file {reference} points outside its source.")
        if alias in self._sources["archives"]:
            return Member(Archive(alias, **self._sources["archives"][alias]), name)
        if alias not in self._sources["repositories"]:
            raise InputError(f"The registry names {reference}, but sources.yaml has no '{alias}'.")
        if not self._checksums.get(reference, "").startswith(("sha256:", "git:")):
            raise InputError(f"The registry's checksums.tsv has no checksum for {reference}.")
        source = self._sources["repositories"][alias]
        path = f"{source['repo']}/{source['commit']}/{name}"
        return Remote(
            path=path,
            url=f"{source.get('host', _GITHUB)}/{path}",
            checksum=self._checksums[reference],
            origin=source["repo"],
            licence=source.get("licence", NO_LICENCE),
        )

    def all_references(self, name: str | None = None) -> list[str]:
        """Every file that one dataset names, or that the whole registry does."""
        entries = [self.dataset(name)] if name else self.datasets.values()
        found = [
            reference
            for entry in entries
            for declared in (*entry["editions"].values(), *entry["systems"].values())
            for reference in references(declared)
        ]
        if name is None:
            found += [reference for key in self.resources for reference in self.resource(key)]
        return list(dict.fromkeys(found))

    def digest(self, name: str) -> str:
        """Changes when this dataset's entry, or the pin of one of its files, does."""
        files = [repr(self.file(reference)) for reference in self.all_references(name)]
        return digest([self.dataset(name), files])


def digest(value: object) -> str:
    """A short fingerprint of plain data."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]


@cache
def load_registry(extra: str | None = None) -> Registry:
    """The shipped registry, with a user's folder of the same layout laid over it."""
    return Registry(CATALOG, *([Path(extra).expanduser()] if extra else []))


def edition_option(dataset: Mapping[str, Any], edition: Entry, key: str, default: Any) -> Any:
    """An option that an edition inherits from its dataset unless it sets its own."""
    return edition.get(key, dataset.get(key, default))


def read_yaml(path: Path) -> Entry:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        declared = yaml.load(path.read_bytes(), loader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(declared, dict):
        raise InputError(f"{path} must hold a map of keys to values.")
    return declared


def _checked(entry: Entry, path: Path) -> Entry:
    for key in ("classes", "editions"):
        if not entry.get(key):
            raise InputError(f"{path} needs '{key}'.")
    for name, edition in entry["editions"].items():
        if edition.get("kind") not in KINDS:
            raise InputError(f"{path}: the kind of edition '{name}' must be one of {KINDS}.")
        for split in SPLITS:
            if split not in edition and split not in edition.get("cut", {}):
                raise InputError(f"{path}: edition '{name}' has no {split} set.")
    classes = [str(name) for name in entry["classes"]]
    return {"title": path.stem, "systems": {}, **entry, "classes": classes}
