"""Downloads, with retries. The jobs of a run share what they learn about failing servers."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import requests
from tqdm import tqdm
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError, ReadTimeoutError

from pivot_analysis.datasets.archives import open_archive
from pivot_analysis.datasets.registry import Archive, digest
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.storage import write_json

_UNREACHABLE = "cannot be reached"
LONGEST_PAUSE = 10
FAILURE_LIMIT = 3
"""After this many files in a row have failed, the run stops asking their server."""


class Network:
    """Downloads to a path that the caller verifies and moves into place."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._timeout = (sources.connect_timeout, sources.read_timeout)

    def download(self, url: str, target: Path) -> None:
        def transfer() -> None:
            with requests.get(url, stream=True, timeout=self._timeout) as response:
                response.raise_for_status()
                progress = tqdm(desc=Path(url).name, unit="B", unit_scale=True, delay=1)
                with target.open("wb") as file, progress:
                    for block in response.iter_content(1 << 16):
                        progress.update(file.write(block))

        self._retrying(url, transfer)

    def download_archive(self, archive: Archive, target: Path) -> None:
        """Fetch an archive with gdown, as a file or else as a Google Drive folder."""
        import gdown
        from gdown.exceptions import DownloadError

        options: dict[str, Any] = {"use_cookies": False}
        if "timeout" in inspect.signature(gdown.download).parameters:  # since gdown 7
            options["timeout"] = self._timeout

        def transfer() -> None:
            try:
                gdown.download(url, str(target), **options)
            except DownloadError:
                if archive.folder_url is None:
                    raise
                gdown.download_folder(archive.folder_url, output=str(target), **options)

        url = str(archive.url)
        if note := self._recall(url):
            raise Unavailable(note["reason"])
        try:
            self._retrying(url, transfer)
            with open_archive(target):
                return
        except (DownloadError, Unavailable) as error:
            reason = " ".join(str(error).replace(str(target), "the download").split())
            self._remember(url, reason)
            raise Unavailable(reason) from error

    def _remember(self, subject: str, reason: str, failures: int = FAILURE_LIMIT) -> None:
        """Tell the other jobs of this run how a server or an archive's URL has fared."""
        note = {"run": self._sources.run, "reason": reason, "failures": failures}
        write_json(self._sources.cache / "failures" / digest(subject), note)

    def _recall(self, subject: str) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            note = json.loads((self._sources.cache / "failures" / digest(subject)).read_bytes())
            if note["run"] == self._sources.run:
                return note
        return {}

    def _retrying(self, url: str, transfer: Callable[[], None]) -> None:
        server = _server(url)
        note = self._recall(server)
        failures = note.get("failures", 0)
        if failures >= FAILURE_LIMIT:
            raise Unavailable(note["reason"])
        # A server that has used up one file's retries gets single tries until it recovers.
        retry = Retry(0 if failures else self._sources.retries, backoff_factor=0.5)
        while True:
            try:
                transfer()
                return self._remember(server, "", failures=0)
            except requests.RequestException as error:
                fault, response = _describe(error), error.response
                reason = f"{server} {fault}"
                if response is not None and not _is_temporary(response.status_code):
                    self._remember(server, "", failures=0)
                    raise Unavailable(reason) from error
                no_network = fault == _UNREACHABLE and not note
                if no_network or not retry.total:
                    self._remember(server, reason, FAILURE_LIMIT if no_network else failures + 1)
                    raise Unavailable(reason) from error
                retry = retry.increment()
                sleep(min(LONGEST_PAUSE, _retry_after(response) or retry.get_backoff_time()))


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


def _describe(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "failed its TLS check"
    # requests raises ConnectionError for faults before and after connecting alike.
    cause = next(iter(error.args), None)
    if isinstance(cause, MaxRetryError):
        return _UNREACHABLE
    return "timed out" if isinstance(cause, ReadTimeoutError) else "cut the download short"
