"""The catalog: the declared datasets, and the address and checksum of each of their files."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from pivot_analysis.datasets.declarations import Dataset, RatedSet, Recipe, expand
from pivot_analysis.errors import InputError

CATALOG = Path(__file__).with_name("catalog")
NO_LICENCE = "none stated"
_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Remote:
    """A file of a repository at a pinned commit."""

    path: str
    """Its path below the root of a mirror or the cache."""
    urls: Sequence[str]
    """Its address, then those of its copies in other repositories."""
    checksum: str
    """``sha256:HEX``, or ``git:HEX`` for a git blob's SHA-1."""
    origin: str
    licence: str


@dataclass(frozen=True)
class Archive:
    """A set of files with no known checksum, of which users may have their own copy."""

    name: str
    title: str
    setting: str
    url: str | None = None
    folder_url: str | None = None
    link: str | None = None
    """The address for a browser, if it is not `url`."""
    outputs: str = ""
    """The folders in which it may hold the paper's own system outputs."""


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


class Registry:
    """The catalog folders, of which a later one adds to or replaces an earlier one's entries."""

    def __init__(self, *folders: Path) -> None:
        self.datasets: dict[str, Dataset] = {}
        self.rated_sets: dict[str, RatedSet] = {}
        self.resources: dict[str, list[str]] = {}
        """The references of files that are fetched by name, such as ``li_ratings``."""
        self._repositories: dict[str, dict[str, str]] = {}
        self._archives: dict[str, dict[str, Any]] = {}
        self._checksums: dict[str, str] = {}
        self._copies: dict[str, str] = {}
        for folder in folders:
            self._read(folder)
        self.datasets = dict(sorted(self.datasets.items(), key=lambda d: (d[1].order, d[0])))

    def _read(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"registry: {folder} is not a folder.")
        if (path := folder / "sources.yaml").exists():
            sources = read_yaml(path)
            self._repositories |= sources.get("repositories", {})
            self._archives |= sources.get("archives", {})
            for files, copies in sources.get("copies", {}).items():
                self._copies |= zip(expand(files), expand(copies), strict=True)
            self.resources |= {k: expand(v) for k, v in sources.get("resources", {}).items()}
        if (path := folder / "checksums.tsv").exists():
            for line in path.read_text(encoding="utf-8-sig").splitlines():
                reference, _, checksum = line.partition("\t")
                self._checksums[reference] = checksum.strip()
        for path in folder.glob("datasets/*.yaml"):
            entry = {"title": path.stem} | read_yaml(path)
            try:
                self.datasets[path.stem] = Dataset.parse(entry)
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
        if (path := folder / "ratings.yaml").exists():
            for name, entry in read_yaml(path).items():
                try:
                    self.rated_sets[name] = RatedSet.parse({"title": name} | entry)
                except (InputError, TypeError) as error:
                    raise InputError(f"{path}, {name}: {error}") from error

    def dataset(self, name: str) -> Dataset:
        if name not in self.datasets:
            raise InputError(
                f"There is no dataset '{name}'. Choose from {', '.join(self.datasets)}, "
                f"or set datasets.{name}.path to use your own."
            )
        return self.datasets[name]

    def file(self, reference: str) -> Remote | Member:
        alias, _, name = reference.partition(":")
        if name.startswith("/") or ".." in name.split("/"):
            raise InputError(f"The registry's file {reference} points outside its source.")
        if alias in self._archives:
            declared = self._archives[alias]
            return Member(Archive(alias, **{"link": declared.get("url"), **declared}), name)
        path, url = self._locate(reference)
        if not self._checksums.get(reference, "").startswith(("sha256:", "git:")):
            raise InputError(f"The registry's checksums.tsv has no checksum for {reference}.")
        source, copy = self._repositories[alias], self._copies.get(reference)
        return Remote(
            path=path,
            urls=[url, self._locate(copy)[1]] if copy else [url],
            checksum=self._checksums[reference],
            origin=source["repo"],
            licence=source.get("licence", NO_LICENCE),
        )

    def _locate(self, reference: str) -> tuple[str, str]:
        """The mirror path and the URL of a repository's file."""
        alias, _, name = reference.partition(":")
        if alias not in self._repositories:
            raise InputError(f"The registry names {reference}, but sources.yaml has no '{alias}'.")
        source = self._repositories[alias]
        path = f"{source['repo']}/{source['commit']}/{name}"
        return path, f"{source.get('host', _GITHUB)}/{path}"

    def archive_of(self, recipe: Recipe) -> Archive | None:
        """The archive that an edition comes from, or None if all its files have checksums."""
        files = map(self.file, recipe.references())
        return next((file.archive for file in files if isinstance(file, Member)), None)

    def all_references(self) -> list[str]:
        groups = [*(d.references() for d in self.datasets.values()), *self.resources.values()]
        groups += [rated.references() for rated in self.rated_sets.values()]
        return list(dict.fromkeys(reference for group in groups for reference in group))

    def digest(self, name: str) -> str:
        """Changes when this dataset's entry, or the source of one of its files, does."""
        dataset = self.dataset(name)
        return digest([dataset, *map(self.file, dataset.references())])


def digest(value: object) -> str:
    """A short fingerprint of plain data."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]


@cache
def load_registry(extra: str | None = None) -> Registry:
    """The shipped registry, extended by a user's folder of the same layout."""
    return Registry(CATALOG, *([Path(extra).expanduser()] if extra else []))


def read_yaml(path: Path) -> dict[str, Any]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        declared = yaml.load(path.read_bytes(), loader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(declared, dict):
        raise InputError(f"{path} must hold a map of keys to values.")
    return declared
