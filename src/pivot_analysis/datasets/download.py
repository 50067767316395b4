"""Downloads, with retries. The jobs of a run share a record of failing servers."""

import inspect
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic, sleep
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError, ReadTimeoutError

from pivot_analysis.datasets.archives import Damaged, open_archive
from pivot_analysis.datasets.registry import Archive, digest
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.storage import write_json

FAILURE_LIMIT = 3
"""After this many files in a row have failed, the run stops asking their server."""
PROGRESS_SECONDS = 10
_DRIVE_FILE = "https://drive.google.com/uc?id="
_UNREACHABLE = "cannot be reached"


class Network:
    """Downloads to a path that the caller verifies and moves into place."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._timeout = (sources.connect_timeout, sources.read_timeout)

    def download(self, url: str, target: Path) -> None:
        progress = self._progress(unquote(url.rpartition("/")[2]))

        def transfer() -> None:
            with requests.get(url, stream=True, timeout=self._timeout) as response:
                response.raise_for_status()
                with target.open("wb") as file:
                    for block in response.iter_content(1 << 16):
                        file.write(block)
                        progress(file.tell(), None)

        self._retrying(url, transfer)

    def download_archive(self, archive: Archive, staging: Path) -> Path:
        """Fetch an archive with gdown, as a file or else as a Google Drive folder.

        Returns its path in the folder `staging`, from which an interrupted download resumes.
        """
        import gdown
        from gdown.exceptions import DownloadError, FileURLRetrievalError

        options: dict[str, Any] = {"quiet": True, "use_cookies": False, "resume": True}
        if "timeout" in inspect.signature(gdown.download).parameters:  # since gdown 7
            options["timeout"] = self._timeout

        def as_file(url: str, target: Path, name: str = archive.title) -> None:
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                gdown.download(url, str(target), progress=self._progress(name), **options)
            except DownloadError as error:
                if isinstance(error.__cause__, requests.RequestException):
                    raise error.__cause__ from None  # a cut transfer, which a retry resumes
                raise

        def as_folder(url: str, target: Path) -> None:
            files: Any = gdown.download_folder(
                url, output=str(target), skip_download=True, **options
            )
            for number, file in enumerate(files, 1):
                self._sources.report(f"  {file.path} ({number} of {len(files)})")
                as_file(_DRIVE_FILE + file.id, Path(file.local_path), file.path)

        if status := self._load_status(archive.name):
            raise Unavailable(status["reason"], status["temporary"])
        self._sources.report(f"Downloading {archive.title} from {archive.link}")
        failures = []
        for url, transfer in ((archive.url, as_file), (archive.folder_url, as_folder)):
            if url is None:
                continue
            target = staging / transfer.__name__ / archive.name
            try:
                self._retrying(url, partial(transfer, url, target))
                with open_archive(target):
                    return target
            except (DownloadError, Damaged) as error:
                if not isinstance(error, FileURLRetrievalError):  # what arrived cannot be resumed
                    shutil.rmtree(target.parent, ignore_errors=True)
                # Google's error is the same for a quota and a removed file, so both are retried.
                reason = " ".join(str(error).replace(str(target), "the download").split())
                failures.append(Unavailable(reason, temporary=True))
            except Unavailable as error:
                failures.append(error)
        failure = Unavailable.of(failures)
        self._save_status(archive.name, reason=str(failure), temporary=failure.temporary)
        raise failure

    def _retrying(self, url: str, transfer: Callable[[], None]) -> None:
        server = _server(url)
        status = self._load_status(server)
        failures = status.get("failures", 0)
        if failures >= FAILURE_LIMIT:
            raise Unavailable(status["reason"], temporary=True)
        retry = Retry(self._sources.retries, backoff_factor=0.5)
        while True:
            try:
                transfer()
                return self._save_status(server, failures=0)
            except requests.RequestException as error:
                fault, response = _describe_error(error), error.response
                reason, wait = f"{server} {fault}", _retry_after(response)
                if response is not None and not wait and not _is_temporary(response.status_code):
                    self._save_status(server, failures=0)
                    raise Unavailable(reason) from error
                if wait:
                    reason += f" and asks for a wait of {wait:.0f} s"
                no_network = fault == _UNREACHABLE and not status
                # After one file has used up its retries, others get them only for a stated wait.
                spent = not retry.total or (failures and not wait)
                if no_network or wait > self._sources.max_wait or spent:
                    failures = FAILURE_LIMIT if no_network or wait else failures + 1
                    self._save_status(server, failures=failures, reason=reason)
                    raise Unavailable(reason, temporary=True) from error
                if wait:
                    self._sources.report(f"{reason}. Waiting.")
                retry = retry.increment()
                sleep(wait or retry.get_backoff_time())

    def _progress(self, name: str) -> Callable[[int, int | None], None]:
        """A function of the bytes received and expected that reports on a long download."""
        reported = monotonic()

        def update(received: int, total: int | None) -> None:
            nonlocal reported
            if monotonic() - reported >= PROGRESS_SECONDS:
                reported = monotonic()
                whole = f" of {total / 1e6:,.0f}" if total else ""
                self._sources.report(f"  {name}: {received / 1e6:,.0f}{whole} MB")

        return update

    def _save_status(self, subject: str, **facts: Any) -> None:
        """Record the failures of a server or an archive, for the other jobs of this run."""
        path = self._sources.cache / "failures" / digest(subject)
        write_json(path, {"run": self._sources.run, **facts})

    def _load_status(self, subject: str) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            status = json.loads((self._sources.cache / "failures" / digest(subject)).read_bytes())
            if status["run"] == self._sources.run:
                return status
        return {}


def _server(url: str) -> str:
    """The scheme and host, without any user name and password, which must not reach a log."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _is_temporary(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _retry_after(response: requests.Response | None) -> float:
    """The seconds that the server asks us to wait, or 0."""
    with suppress(InvalidHeader):
        if response is not None:
            return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    return 0


def _describe_error(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "failed its TLS check"
    # requests raises ConnectionError for faults before and after connecting alike.
    cause = next(iter(error.args), None)
    if isinstance(cause, MaxRetryError):
        return _UNREACHABLE
    return "timed out" if isinstance(cause, ReadTimeoutError) else "cut the download short"
