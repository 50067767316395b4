"""Verified files in the cache, which come from a mirror or the network and can make a mirror.

The cache holds pinned files at their mirror paths, and members of archives under their SHA-256.
A file is verified before it is moved into place, and again whenever it is asked for.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pivot_analysis.datasets import archives
from pivot_analysis.datasets.checksums import matches, sha256
from pivot_analysis.datasets.registry import Archive, Member, Remote
from pivot_analysis.datasets.sources import DownloadFailed, Sources, Unavailable
from pivot_analysis.errors import InputError, PivotError
from pivot_analysis.storage import atomic_path, write_text

T = TypeVar("T")
Paths = dict[str, Path]
Check = Callable[[Paths], None]
LISTING = "FILES.tsv"


class Store:
    """Turns the registry's references into paths of verified files."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.registry = sources.registry

    def fetch(self, references: Sequence[str], check: Check = lambda paths: None) -> Paths:
        """The files' paths by reference, or `Unavailable`.

        Members of archives have no pinned checksum, so `check` must accept them as a set.
        """
        files = {reference: self.registry.file(reference) for reference in references}
        paths = {key: self._pinned(file) for key, file in files.items() if isinstance(file, Remote)}
        members = {key: file for key, file in files.items() if isinstance(file, Member)}
        if members:
            paths |= self._members(members, lambda found: check(paths | found))
        return {reference: paths[reference] for reference in files}

    def fetch_recorded(self, hashes: Mapping[str, str]) -> Paths:
        """The files with these SHA-256 hashes, which are given by reference."""
        objects = {reference: self._object_path(value) for reference, value in hashes.items()}
        if all(matches(path, f"sha256:{path.name}") for path in objects.values()):
            return objects

        def check_hashes(paths: Paths) -> None:
            for reference, path in paths.items():
                if sha256(path) != hashes[reference]:
                    raise Unavailable(f"{reference} is no longer the file that was recorded")

        paths = self.fetch(list(hashes), check_hashes)
        check_hashes(paths)
        return paths

    def cached(self, file: Remote | Member) -> Path | None:
        """The intact downloaded copy of `file`, if the cache has one."""
        if isinstance(file, Remote):
            path = self.sources.cache / file.path
            return path if matches(path, file.checksum) else None
        with suppress(OSError, ValueError):
            path = self._object_path(self._pointer_path(file).read_text(encoding="ascii").strip())
            if matches(path, f"sha256:{path.name}"):
                return path
        return None

    def archive_path(self, archive: Archive) -> Path | None:
        """The whole archive: the user's copy, the mirror's or the downloaded one."""
        path = self.sources.local.get(archive.name) or self._packed_in_mirror(archive)
        path = path or self.sources.cache / "downloads" / archive.name
        return path if path.exists() else None

    def _packed_in_mirror(self, archive: Archive) -> Path | None:
        if not isinstance(mirror := self.sources.mirror, Path):
            return None
        paths = (mirror / "archives" / f"{archive.name}{suffix}" for suffix in archives.SUFFIXES)
        return next((path for path in paths if path.exists()), None)

    def _object_path(self, checksum: str) -> Path:
        return self.sources.cache / "objects" / checksum

    def _pointer_path(self, member: Member) -> Path:
        return self.sources.cache / f"{member.path}.sha256"

    def _first_available(
        self, subject: str, mirror: Callable[[], T], network: Sequence[Callable[[], T] | str]
    ) -> T:
        """Try the mirror, then each network source. A string is the reason that there is none."""
        failures = []
        interruptions = []
        for source in [mirror if self.sources.mirror else "no mirror is set", *network]:
            try:
                if isinstance(source, str):
                    raise Unavailable(source)
                return source()
            except Unavailable as error:
                failures.append(Unavailable.of([error], "mirror" if source is mirror else ""))
            except DownloadFailed as error:
                interruptions.append(str(error))
        if interruptions:
            raise DownloadFailed(
                f"{subject}: {'; '.join(dict.fromkeys(interruptions))}. Run the same command again "
                "later: it keeps what has arrived. To go on with what the cache and the mirror "
                "hold, set PIVOT_OFFLINE=1."
            )
        raise Unavailable.of(failures)

    def _download(self, url: str, target: Path) -> None:
        from pivot_analysis.datasets.download import download  # loads requests

        download(url, target, self.sources)

    def _from_mirror(self, path: str, target: Path) -> None:
        mirror = self.sources.mirror
        if not isinstance(mirror, Path):
            self._download(f"{mirror}/{quote(path)}", target)
        elif not mirror.is_dir():
            raise Unavailable(f"{mirror} is not a folder")
        elif not (mirror / path).exists():
            raise Unavailable("not there")
        else:
            archives.copy(lambda: (mirror / path).open("rb"), target, "the file")

    def _pinned(self, file: Remote) -> Path:
        if path := self.cached(file):
            return path
        path = self.sources.cache / file.path

        def fetch_with(get: Callable[[Path], None], over_network: bool) -> Path:
            with atomic_path(path) as candidate:
                get(candidate)
                if not matches(candidate, file.checksum):
                    failure = DownloadFailed if over_network else Unavailable
                    raise failure(_checksum_failure(candidate))
            return path

        def from_mirror() -> Path:
            return fetch_with(
                partial(self._from_mirror, file.path), isinstance(self.sources.mirror, str)
            )

        def from_url(url: str) -> Path:
            return fetch_with(partial(self._download, quote(url, safe=":/@")), True)

        subject = f"{path.name} of {file.origin}"
        urls = [partial(from_url, url) for url in file.urls]
        try:
            return self._first_available(
                subject, from_mirror, ["offline"] if self.sources.offline else urls
            )
        except Unavailable as error:
            corrupt = [Unavailable("the cached copy is corrupt")] if path.exists() else []
            raise Unavailable.of([*corrupt, error], subject) from error

    def _members(self, members: dict[str, Member], check: Check) -> Paths:
        """All members from one source, so that two copies of an archive are never mixed."""
        archive = next(iter(members.values())).archive

        def fetch_with(
            get: Callable[[dict[str, Member], Paths], None], share: bool = True
        ) -> Paths:
            with self._scratch() as folder:
                staged = {key: folder / str(index) for index, key in enumerate(members)}
                get(members, staged)
                check(staged)
                paths = {key: self._object_path(sha256(path)) for key, path in staged.items()}
                for key, path in paths.items():
                    staged[key].replace(path)
                    if share:
                        write_text(self._pointer_path(members[key]), f"{path.name}\n")
            return paths

        try:
            if archive.name in self.sources.local:
                # A user's own copy is not offered to other runs that share the cache.
                return fetch_with(partial(_unpack, self.sources.local[archive.name]), share=False)
            cached = {key: path for key, file in members.items() if (path := self.cached(file))}
            if len(cached) == len(members):
                with suppress(Unavailable):
                    check(cached)
                    return cached
            download = partial(fetch_with, partial(self._unpack_download, archive))
            return self._first_available(
                archive.title,
                lambda: fetch_with(partial(self._unpack_mirror, archive)),
                [download if archive.url else "no live link is known"],
            )
        except Unavailable as error:
            raise Unavailable.of([error], archive.title) from error

    def _unpack_mirror(self, archive: Archive, members: dict[str, Member], staged: Paths) -> None:
        if packed := self._packed_in_mirror(archive):
            _unpack(packed, members, staged)
            return
        for key, member in members.items():
            self._from_mirror(member.path, staged[key])
            listed = staged[key].with_suffix(".sha256")
            try:
                self._from_mirror(f"{member.path}.sha256", listed)
            except Unavailable:
                continue  # only an exported mirror has these
            if listed.read_bytes().strip() != sha256(staged[key]).encode():
                raise Unavailable(f"{member.name} fails the checksum")

    def _unpack_download(self, archive: Archive, members: dict[str, Member], staged: Paths) -> None:
        from filelock import FileLock

        from pivot_analysis.datasets.download import download_archive

        path = self.sources.cache / "downloads" / archive.name
        if self.sources.offline and not path.exists():
            raise Unavailable("offline")
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # one download serves every dataset and run
            if path.exists():
                try:
                    _unpack(path, members, staged)
                    return
                except archives.Damaged:
                    if self.sources.offline:
                        raise
            staging = path.with_suffix(".partial")
            download = download_archive(archive, staging, self.sources)
            if path.exists():
                path.replace(staging / "damaged")
            download.replace(path)
            shutil.rmtree(staging)
            _unpack(path, members, staged)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """A folder on the cache's disk. A failure to write there ends the job."""
        try:
            (objects := self.sources.cache / "objects").mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".partial-", dir=objects) as folder:
                yield Path(folder)
        except OSError as error:
            raise PivotError(
                f"Cannot write to the cache {self.sources.cache}: {error.strerror or error}."
            ) from error


def _unpack(archive: Path, members: dict[str, Member], staged: Paths) -> None:
    with archives.open_archive(archive) as files:
        wanted = {archives.find(files, m.name, archive): key for key, m in members.items()}
        for name, opener in files.items():  # in stored order, since a compressed tar cannot seek
            if name in wanted:
                archives.copy(opener, staged[wanted[name]], archive)


def _checksum_failure(path: Path) -> str:
    with path.open("rb") as file:
        is_page = file.read(200).lstrip().lower().startswith((b"<!doctype", b"<html"))
    return "got a web page instead of the file" if is_page else "the file fails the checksum"


def fetch_resource(name: str, sources: Sources) -> Paths:
    """The files of a named resource, by their paths in their repository, or `Unavailable`."""
    store = Store(sources)
    paths = store.fetch(store.registry.resources[name])
    return {reference.partition(":")[2]: path for reference, path in paths.items()}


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
