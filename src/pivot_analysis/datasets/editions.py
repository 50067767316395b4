"""Choosing the most faithful edition of a dataset that can be had, and recording the choice."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pivot_analysis.datasets.checksums import sha256
from pivot_analysis.datasets.records import Record, held_record, write_record
from pivot_analysis.datasets.registry import (
    KINDS,
    NO_LICENCE,
    SPLITS,
    Archive,
    Entry,
    Member,
    Registry,
    edition_option,
    parts,
    references,
)
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import Paths, Store
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.storage import StrPath

UNAVAILABLE = "unavailable"
CHOICE_KEYS = ("edition", "path", "synthetic", "offensive", "title", "about", "credit")
"""The settings of a dataset that go into its record."""
READER_KEYS = (
    "text_column",
    "label_column",
    "split_column",
    "classes",
    "encoding",
    "sheet",
    "tokenizer",
)
"""The settings of a user's own dataset that are passed to `load_corpus`."""

_UNITS = {"K": 1_000, "M": 1_000_000}


def archive_of(edition: Entry, registry: Registry) -> Archive | None:
    """The archive that an edition comes from, or None if all its files are pinned."""
    files = map(registry.file, references(edition))
    return next((file.archive for file in files if isinstance(file, Member)), None)


def ranked_editions(name: str, sources: Sources, pin: str | None = None) -> list[str]:
    """Edition names by kind, and within a kind: the user's copy, a hashed one, any other."""
    editions = sources.registry.dataset(name)["editions"]

    def rank(key: str) -> tuple[int, int]:
        archive = archive_of(editions[key], sources.registry)
        source = 1 if archive is None else 0 if archive.name in sources.local else 2
        return KINDS.index(editions[key]["kind"]), source

    allowed = [key for key, edition in editions.items() if pin in (None, key, edition["kind"])]
    if not allowed:
        raise InputError(
            f"datasets.{name}.edition: there is no edition '{pin}'. "
            f"Choose from {', '.join(editions)}."
        )
    return sorted(allowed, key=rank)


def choose_edition(
    name: str, settings: Mapping[str, Any], sources: Sources, held: Record | None = None
) -> Record:
    """Download the best edition and the released systems, and describe what was got.

    An edition that is `held` is kept, unless the pin or the registry now rules it out. When no
    edition can be had the record says so, unless one was pinned or held: that is an error.
    """
    if settings.get("path"):
        return _own_record(name, settings)
    store = Store(sources)
    dataset = sources.registry.dataset(name)
    pin = settings.get("edition")
    candidates = ranked_editions(name, sources, pin)
    if held and held["edition"] in candidates:
        edition = dataset["editions"][held["edition"]]
        pinned = archive_of(edition, sources.registry) is None
        if pinned or references(edition) == [file["name"] for file in held["files"]]:
            try:
                paths = store.fetch(references(edition)) if pinned else _recorded(held, store)
            except Unavailable as error:
                raise _lost(held, error) from error
            return _record(name, held["edition"], paths, held["passed_over"], store)

    passed_over = {}
    for key in candidates:
        try:
            paths = _fetch_edition(dataset, dataset["editions"][key], store)
        except Unavailable as error:
            passed_over[key] = str(error)
        else:
            return _record(name, key, paths, passed_over, store)
    if pin:
        raise PivotError(
            f"{dataset['title']} is pinned to its {pin} edition, which cannot be had. "
            f"Set a mirror that holds it, or remove datasets.{name}.edition.\n"
            + "\n".join(f"  {key}: {reason}" for key, reason in passed_over.items())
        )
    return _header(name, dataset, UNAVAILABLE, UNAVAILABLE) | {
        "reason": next(reversed(passed_over.values())),
        "passed_over": passed_over,
    }


def refresh_edition(
    path: StrPath, name: str, settings: Mapping[str, Any], sources: Sources
) -> tuple[Record, bool]:
    """Choose anew, and say whether the record at `path` had to change.

    An unchanged choice leaves the file alone, so that nothing made from it is run again.
    """

    def substance(record: Record) -> tuple[object, ...]:
        return record["edition"], record["files"], sorted(record["missing_systems"])

    held, record = held_record(path), choose_edition(name, settings, sources)
    if held is None or substance(held) == substance(record):
        return record, False
    write_record(path, record | {"attempt": held.get("attempt")})
    return record, True


def recorded_files(record: Mapping[str, Any], sources: Sources) -> Paths:
    """The record's files, verified, and fetched again if the cache has lost them."""
    try:
        return _recorded(record, Store(sources))
    except Unavailable as error:
        raise _lost(record, error) from error


def _recorded(record: Mapping[str, Any], store: Store) -> Paths:
    return store.fetch_recorded({file["name"]: file["sha256"] for file in record["files"]})


def _lost(record: Mapping[str, Any], error: Unavailable) -> PivotError:
    return PivotError(
        f"This run holds the {record['edition']} edition of {record['title']}, and its files "
        f"cannot be had again ({error}). Set PIVOT_MIRROR to a mirror that has them, or choose "
        f"anew with the target refresh_{record['dataset']}."
    )


def _fetch_edition(dataset: Entry, edition: Entry, store: Store) -> Paths:
    def check_sizes(paths: Paths) -> None:
        from pivot_analysis.datasets.textfiles import count_sentences

        for split in (split for split in SPLITS if split in dataset.get("sizes", {})):
            files = [file for part in parts(edition, split) for file in references(part)]
            try:
                found = sum(count_sentences(paths[file]) for file in files)
            except InputError as error:
                raise Unavailable(f"its {split} set is not text") from error
            if not is_printed_size(found, printed := dataset["sizes"][split]):
                raise Unavailable(
                    f"its {split} set has {found:,} sentences where the paper's has {printed}"
                )

    return store.fetch(references(edition), check_sizes)


def is_printed_size(found: int, printed: str | int) -> bool:
    """Whether `found` truncates to a size such as 554K, give or take 2% for blank lines."""
    text = str(printed)
    unit = _UNITS.get(text[-1], 1)
    size = int(text.rstrip("KM")) * unit
    return 0.98 * size <= found < size + unit


def _header(name: str, dataset: Mapping[str, Any], edition: str, kind: str) -> Record:
    return {
        "dataset": name,
        "title": dataset.get("title") or name,
        "available": kind != UNAVAILABLE,
        "edition": edition,
        "kind": kind,
        "offensive": bool(dataset.get("offensive")),
        "evaluation_only": bool(dataset.get("evaluation_only")),
        "about": "",
        "credit": dataset.get("credit", ""),
        "licence": NO_LICENCE,
        "notes": dataset.get("notes", []),
        "reason": "",
        "passed_over": {},
        "files": [],
        "missing_systems": {},
    }


def _record(name: str, key: str, paths: Paths, passed_over: dict[str, str], store: Store) -> Record:
    dataset = store.registry.dataset(name)
    edition = dataset["editions"][key]
    files = [store.registry.file(reference) for reference in paths]
    missing_systems = {}
    for system, declared in dataset["systems"].items():
        try:
            store.fetch(references(declared))
        except Unavailable as error:
            missing_systems[system] = str(error)
    return _header(name, dataset, key, edition["kind"]) | {
        "about": edition.get("about", ""),
        "credit": edition_option(dataset, edition, "credit", ""),
        "licence": "; ".join(dict.fromkeys(f"{file.origin}: {file.licence}" for file in files)),
        "passed_over": passed_over,
        "files": [_describe(reference, path) for reference, path in paths.items()],
        "missing_systems": missing_systems,
    }


def _describe(name: str, path: Path) -> dict[str, Any]:
    return {"name": name, "bytes": path.stat().st_size, "sha256": sha256(path)}


def local_files(path: StrPath) -> list[Path]:
    """The file at `path`, or the visible files of the folder there. Empty if it is absent."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return [path] if path.exists() else []
    inside = (file for file in path.rglob("*") if file.is_file())
    return sorted(f for f in inside if not any(p[0] == "." for p in f.relative_to(path).parts))


def _own_record(name: str, settings: Mapping[str, Any]) -> Record:
    if not (files := local_files(settings["path"])):
        raise InputError(f"datasets.{name}.path: there is no file at {settings['path']}.")
    kind = "synthetic" if settings.get("synthetic") else "user"
    try:
        described = [_describe(path.name, path) for path in files]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return _header(name, settings, kind, kind) | {
        "about": settings.get("about", ""),
        "files": described,
    }
