"""Choosing the most faithful edition of a dataset that is available."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pivot_analysis.datasets.checksums import sha256
from pivot_analysis.datasets.declarations import KINDS, Dataset, Recipe
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.registry import NO_LICENCE
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.store import Paths, Store
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath

UNAVAILABLE = "unavailable"
CHOICE_KEYS = ("edition", "path", "synthetic", "offensive", "title", "about", "credit")
"""The settings of a dataset that go into its record."""

_UNITS = {"K": 1_000, "M": 1_000_000}


def ranked_editions(name: str, sources: Sources, pin: str | None = None) -> list[str]:
    """Edition names by kind, and within a kind: the user's copy, a hashed one, any other."""
    recipes = sources.registry.dataset(name).editions

    def rank(key: str) -> tuple[int, int]:
        archive = sources.registry.archive_of(recipes[key])
        source = 1 if archive is None else 0 if archive.name in sources.local else 2
        return KINDS.index(recipes[key].kind), source

    allowed = [key for key, recipe in recipes.items() if pin in (None, key, recipe.kind)]
    if not allowed:
        raise InputError(
            f"datasets.{name}.edition: there is no edition '{pin}'. "
            f"Choose from {', '.join(recipes)}."
        )
    return sorted(allowed, key=rank)


def choose_edition(
    name: str, settings: Mapping[str, Any], sources: Sources, held: Edition | None = None
) -> Edition:
    """Download the best edition and the released systems, and describe the result.

    The `held` edition is kept, unless the pin or the registry now rules it out. If no edition is
    available the record says so, unless one was pinned or held: that is an error.
    """
    if settings.get("path"):
        return _own_edition(name, settings)
    store, dataset = Store(sources), sources.registry.dataset(name)
    candidates = ranked_editions(name, sources, pin := settings.get("edition"))
    if held and held.edition in candidates:
        recipe = dataset.editions[held.edition]
        if sources.registry.archive_of(recipe) is None:
            try:
                paths = store.fetch(recipe.references())
            except Unavailable as error:
                raise _lost(held, error) from error
            return _record(name, held.edition, paths, held.passed_over, store)
        if recipe.references() == [file["name"] for file in held.files]:
            paths = recorded_files(held, sources)
            return _record(name, held.edition, paths, held.passed_over, store)

    passed_over: dict[str, str] = {}
    for key in candidates:
        try:
            paths = _fetch_edition(dataset, dataset.editions[key], store)
            return _record(name, key, paths, passed_over, store)
        except Unavailable as error:
            passed_over[key] = str(error)
    if pin:
        raise PivotError(
            f"{dataset.title} is pinned to its {pin} edition, which is unavailable. "
            f"Set a mirror that holds it, or remove datasets.{name}.edition.\n"
            + "\n".join(f"  {key}: {reason}" for key, reason in passed_over.items())
        )
    header = _header(name, vars(dataset), UNAVAILABLE, UNAVAILABLE)
    return replace(header, reason=passed_over[candidates[-1]], passed_over=passed_over)


def recorded_files(edition: Edition, sources: Sources) -> Paths:
    """The edition's files, verified, and fetched again if the cache has lost them."""
    try:
        return Store(sources).fetch_recorded({f["name"]: f["sha256"] for f in edition.files})
    except Unavailable as error:
        raise _lost(edition, error) from error


def _lost(edition: Edition, error: Unavailable) -> PivotError:
    return PivotError(
        f"This run uses the {edition.edition} edition of {edition.title}, and its files are no "
        f"longer available ({error}). Set PIVOT_MIRROR to a mirror that has them, or choose "
        f"again with the target refresh_{edition.dataset}."
    )


def _fetch_edition(dataset: Dataset, recipe: Recipe, store: Store) -> Paths:
    def check_sizes(paths: Paths) -> None:
        from pivot_analysis.datasets.textfiles import count_sentences  # loads Arrow

        for split, printed in dataset.sizes.items():
            try:
                found = sum(count_sentences(paths[file]) for file in recipe.references([split]))
            except InputError as error:
                raise Unavailable(f"its {split} set is not text") from error
            if not is_printed_size(found, printed):
                raise Unavailable(
                    f"its {split} set has {found:,} sentences where the paper's has {printed}"
                )

    return store.fetch(recipe.references(), check_sizes)


def printed_range(printed: str | int) -> range:
    """The numbers that truncate to a size such as 554K."""
    unit = _UNITS.get(str(printed)[-1], 1)
    size = int(str(printed).rstrip("KM")) * unit
    return range(size, size + unit)


def is_printed_size(found: int, printed: str | int) -> bool:
    """Whether `found` truncates to a size such as 554K, allowing 2% for blank lines."""
    sizes = printed_range(printed)
    return 0.98 * sizes.start <= found < sizes.stop


def _header(name: str, declared: Mapping[str, Any], edition: str, kind: str) -> Edition:
    """A record with the title, credit and other facts that the catalog or the config declares."""
    return options_from(
        Edition,
        {"licence": NO_LICENCE, **declared},
        dataset=name,
        title=declared.get("title") or name,
        available=kind != UNAVAILABLE,
        edition=edition,
        kind=kind,
    )


def _record(
    name: str, key: str, paths: Paths, passed_over: Mapping[str, str], store: Store
) -> Edition:
    dataset = store.registry.dataset(name)
    recipe, files = dataset.editions[key], map(store.registry.file, paths)
    missing_systems = {}
    for system, declared in dataset.systems.items():
        try:
            store.fetch(declared.references())
        except Unavailable as error:
            missing_systems[system] = str(error)
    return replace(
        _header(name, vars(dataset) | vars(recipe), key, recipe.kind),
        licence="; ".join(dict.fromkeys(f"{file.origin}: {file.licence}" for file in files)),
        passed_over=passed_over,
        files=[_describe(reference, path) for reference, path in paths.items()],
        missing_systems=missing_systems,
    )


def _describe(name: str, path: Path) -> dict[str, Any]:
    return {"name": name, "bytes": path.stat().st_size, "sha256": sha256(path)}


def local_files(path: StrPath) -> list[Path]:
    """The file at `path`, or the visible files of the folder there. Empty if it is absent."""
    path = Path(path).expanduser()
    if not path.is_dir():
        return [path] if path.exists() else []
    inside = (file for file in path.rglob("*") if file.is_file())
    return sorted(f for f in inside if not any(p[0] == "." for p in f.relative_to(path).parts))


def _own_edition(name: str, settings: Mapping[str, Any]) -> Edition:
    if not (paths := local_files(settings["path"])):
        raise InputError(f"datasets.{name}.path: there is no file at {settings['path']}.")
    kind = "synthetic" if settings.get("synthetic") else "user"
    try:
        files = [_describe(path.name, path) for path in paths]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return replace(_header(name, settings, kind, kind), files=files)
