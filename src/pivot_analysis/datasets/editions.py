"""Choosing the most faithful edition of a dataset that is available."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pivot_analysis.datasets.archives import open_archive
from pivot_analysis.datasets.checksums import sha256
from pivot_analysis.datasets.declarations import KINDS, Dataset, Recipe, expand
from pivot_analysis.datasets.notices import describe_choice, describe_missing
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.registry import NO_LICENCE, Archive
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
    """Download the corpus of the best edition, and describe the result.

    `held` is the edition that an earlier run recorded. It is kept, unless it is provisional or the
    pin or the registry now rules it out. If no edition is available the record says so, unless
    one was pinned or is to be kept: that is an error. So is a fault that may pass.
    """
    if settings.get("path"):
        return _own_edition(name, settings)
    store, dataset = Store(sources), sources.registry.dataset(name)
    candidates = ranked_editions(name, sources, pin := settings.get("edition"))
    if held and held.edition in candidates and not held.provisional:
        recipe = dataset.editions[held.edition]
        files, hashed = recipe.references(), sources.registry.archive_of(recipe) is None
        if hashed or files == [file["name"] for file in held.files]:
            paths = fetch_again(files, held, sources) if hashed else recorded_files(held, sources)
            record = _record(name, held.edition, paths, store)
            return replace(record, passed_over=held.passed_over, warnings=held.warnings)

    failures: dict[str, Unavailable] = {}
    for key in candidates:
        try:
            paths = _fetch_edition(dataset, dataset.editions[key], store)
            record = _record(name, key, paths, store)
            break
        except Unavailable as error:
            failures[key] = error
    else:
        if pin:
            record = _pinned_copy(name, pin, failures, store)
            del failures[record.declared_as]
        else:
            header = _base_record(name, vars(dataset), UNAVAILABLE, UNAVAILABLE)
            record = replace(header, reason=str(failures[candidates[-1]]))
    rejected = (sources.registry.archive_of(dataset.editions[key]) for key in failures)
    outputs = [line for archive in rejected for line in _outputs_in_archive(archive, store)]
    refusals = [
        f"The {key} edition of {dataset.title} was refused, perhaps only because a quota is spent. "
        f"To try again, run the target refresh_{name}."
        for key, failure in failures.items()
        if failure.refused
    ]
    return replace(
        record,
        warnings=[*record.warnings, *outputs, *refusals],
        passed_over={key: str(failure) for key, failure in failures.items()},
    )


def _pinned_copy(name: str, pin: str, failures: Mapping[str, Unavailable], store: Store) -> Edition:
    """The user's copy of a pinned edition, as a variant, if only its size is wrong."""
    dataset = store.registry.dataset(name)
    for key, failure in failures.items():
        archive = store.registry.archive_of(dataset.editions[key])
        if archive and archive.name in store.sources.local:
            with suppress(Unavailable):
                record = _record(name, key, store.fetch(dataset.editions[key].references()), store)
                warning = f"{dataset.title} does not count as the paper's data: {failure}."
                return replace(
                    record,
                    edition=f"variant-{archive.name}",
                    declared_as=key,
                    kind="variant",
                    about="your own copy, whose size differs from the paper's",
                    warnings=[warning, *record.warnings],
                )
    raise PivotError(
        f"{dataset.title} is pinned to its {pin} edition, which is unavailable. "
        f"Set a mirror that holds it, or remove datasets.{name}.edition.\n"
        + "\n".join(f"  {key}: {failure}" for key, failure in failures.items())
    )


def fetch_optional_files(
    edition: Edition, settings: Mapping[str, Any], sources: Sources
) -> Edition:
    """Download a dataset's released outputs and resources, and record those that are missing."""
    if settings.get("path") or not edition.available:
        return edition
    store, dataset = Store(sources), sources.registry.dataset(edition.dataset)

    def missing(groups: Mapping[str, Sequence[str]]) -> dict[str, str]:
        reasons = {}
        for name, references in groups.items():
            try:
                store.fetch(references)
            except Unavailable as error:
                reasons[name] = str(error)
        return reasons

    systems = missing({name: system.references() for name, system in dataset.systems.items()})
    resources = missing({name: store.registry.resources[name] for name in dataset.resources})
    return replace(edition, missing_systems=systems, missing_resources=resources)


def refresh_editions(
    entries: Mapping[str, Mapping[str, Any] | None],
    choices: Mapping[str, StrPath],
    records: Mapping[str, StrPath],
    sources: Sources,
) -> list[str]:
    """Choose again for each dataset in `choices`, and name those whose stored record changed."""
    chosen = {}
    for name in choices:  # every corpus before any optional file
        chosen[name] = choose_edition(name, entries[name] or {}, sources)
        sources.report(describe_choice(chosen[name]))
    changed = []
    for name, path in records.items():
        edition = fetch_optional_files(chosen[name], entries[name] or {}, sources)
        for line in describe_missing(edition):
            sources.report(f"{edition.title}: {line}")
        chosen[name].update(choices[name])
        if edition.update(path):
            changed.append(name)
    return changed


def fetch_again(references: Sequence[str], edition: Edition, sources: Sources) -> Paths:
    """Files that were available when the edition was recorded. It is an error if they are not."""
    try:
        return Store(sources).fetch(references)
    except Unavailable as error:
        raise _missing_file_error(edition, error) from error


def recorded_files(edition: Edition, sources: Sources) -> Paths:
    """The edition's files, verified, and fetched again if the cache has lost them."""
    try:
        return Store(sources).fetch_recorded({f["name"]: f["sha256"] for f in edition.files})
    except Unavailable as error:
        raise _missing_file_error(edition, error) from error


def fill_cache(edition: Edition, sources: Sources) -> None:
    """Verify or fetch every file that the record of a declared dataset counts on."""
    recorded_files(edition, sources)
    dataset = sources.registry.dataset(edition.dataset)
    for name, system in dataset.systems.items():
        if name not in edition.missing_systems:
            fetch_again(system.references(), edition, sources)
    for name in dataset.resources:
        if name not in edition.missing_resources:
            fetch_again(sources.registry.resources[name], edition, sources)


def _missing_file_error(edition: Edition, error: Unavailable) -> PivotError:
    return PivotError(
        f"This run uses the {edition.edition} edition of {edition.title}, and a file is no "
        f"longer available ({error}). Set PIVOT_MIRROR to a mirror that has it, or choose "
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


def _base_record(name: str, declared: Mapping[str, Any], edition: str, kind: str) -> Edition:
    """A record with the title, credit and other facts that the catalog or the config declares."""
    facts = {"licence": NO_LICENCE, **declared, "title": declared.get("title") or name}
    available = kind != UNAVAILABLE
    return options_from(
        Edition, facts, dataset=name, available=available, edition=edition, kind=kind
    )


def _record(name: str, key: str, paths: Paths, store: Store) -> Edition:
    dataset = store.registry.dataset(name)
    recipe, files = dataset.editions[key], map(store.registry.file, paths)
    return replace(
        _base_record(name, vars(dataset) | vars(recipe), key, recipe.kind),
        licence="; ".join(dict.fromkeys(f"{file.origin}: {file.licence}" for file in files)),
        files=[_file_entry(reference, path) for reference, path in paths.items()],
        warnings=_outputs_in_archive(store.registry.archive_of(recipe), store),
    )


def _outputs_in_archive(archive: Archive | None, store: Store) -> list[str]:
    """A notice, if the archive has the folders in which the authors kept system outputs."""
    if not (archive and archive.outputs and (path := store.archive_path(archive))):
        return []
    folders: set[str] = set()
    with suppress(Unavailable), open_archive(path) as files:
        folders = {folder for file in files for folder in file.split("/")[:-1]}
    if not (found := [f"{name}/" for name in expand(archive.outputs) if name in folders]):
        return []
    return [
        f"{path} holds {', '.join(found)}, which may be the paper's own CG and CA outputs. To "
        "audit them, unpack them and add each under `datasets.<name>.systems` with its `sources`, "
        "its `path` and `role: CG` or `role: CA` (see docs/datasets.md)."
    ]


def _file_entry(name: str, path: Path) -> dict[str, Any]:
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
        files = [_file_entry(path.name, path) for path in paths]
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return replace(_base_record(name, settings, kind, kind), files=files)
