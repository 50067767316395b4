"""Exporting the cache as a mirror."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from pivot_analysis.datasets.checksums import matches, sha256
from pivot_analysis.datasets.registry import Member
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.store import Store
from pivot_analysis.errors import InputError
from pivot_analysis.storage import atomic_path, write_text

LISTING = "FILES.tsv"


@dataclass
class Export:
    """The mirror paths that were exported, and those left out because their copy is corrupt."""

    files: list[str] = field(default_factory=list)
    corrupt: list[str] = field(default_factory=list)
    size: int = 0


def export_mirror(sources: Sources, folder: Path) -> Export:
    """Copy the cache's intact downloads to `folder`, adding to a mirror that is already there."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the mirror.")
    if folder.resolve() == sources.cache.resolve():
        raise InputError(f"{folder} is the cache itself. Name another folder for the mirror.")
    store, export = Store(sources), Export()
    listing = ["path\tsha256\tsource\tlicence"]
    for file in map(store.registry.file, store.registry.all_references()):
        target = folder / file.path
        if cached := store.cached(file):
            checksum = sha256(cached)
            if not matches(target, f"sha256:{checksum}"):
                with atomic_path(target) as partial:
                    shutil.copyfile(cached, partial)
            if isinstance(file, Member):
                write_text(f"{target}.sha256", f"{checksum}\n")
            export.files.append(file.path)
            export.size += target.stat().st_size
        elif any((sources.cache / f"{file.path}{end}").exists() for end in ("", ".sha256")):
            export.corrupt.append(file.path)
        if target.is_file():
            listing.append(f"{file.path}\t{sha256(target)}\t{file.origin}\t{file.licence}")
    if not export.files:
        raise InputError(
            f"The cache {sources.cache} holds no intact download. Run `pivots run download` "
            "first, or name the cache with --cache."
        )
    write_text(folder / LISTING, "\n".join(listing) + "\n")
    return export
