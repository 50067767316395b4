"""The network: time-outs, retries and progress, and a memory of what failed in this run."""

from __future__ import annotations

import inspect
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import requests
from tqdm import tqdm

from pivot_analysis.datasets.registry import Archive, digest
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.storage import write_text

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 10.0
_PASSING = {408, 429, 500, 502, 503, 504}


class _Transient(Exception):
    """A failure that another attempt may not meet."""

    def __init__(self, reason: str, pause: float = 0.0) -> None:
        super().__init__(reason)
        self.pause = pause


def _server(url: str) -> str:
    """The scheme and host, without any user name and password, which must not reach a log."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


class Network:
    """Downloads to a path that the caller verifies and moves into place."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._answering: set[str] = set()

    def download(self, url: str, target: Path) -> None:
        server = _server(url)
        self._require_answer(url)
        # A server that has used up one file's retries gets a single short try until it recovers.
        troubled = bool(self._recall(f"troubled {server}"))
        patience = self._sources.connect_timeout if troubled else self._sources.read_timeout
        attempts = 1 if troubled else 1 + self._sources.retries
        for attempt in range(1, attempts + 1):
            try:
                self._transfer(url, target, patience)
                break
            except _Transient as fault:
                if attempt == attempts:
                    self._remember(f"troubled {server}", str(fault))
                    raise Unavailable(f"{server} {fault}") from fault
                sleep(min(LONGEST_PAUSE, max(fault.pause, FIRST_PAUSE * 2 ** (attempt - 1))))
        if troubled:
            self._remember(f"troubled {server}", "")

    def download_archive(self, archive: Archive, target: Path) -> None:
        """Fetch an archive with gdown, as a file or else as a Google Drive folder."""
        assert archive.url is not None
        if reason := self._recall(archive.url):
            raise Unavailable(reason)
        self._require_answer(archive.url)

        import gdown
        from gdown.exceptions import DownloadError

        faults = (DownloadError, requests.RequestException)
        timeout = (self._sources.connect_timeout, self._sources.read_timeout)
        wanted = {"use_cookies": False, "timeout": timeout, "retries": self._sources.retries}
        # Before version 7, which conda-forge may lack, gdown has no time-outs and no retries.
        known = inspect.signature(gdown.download).parameters
        options: dict[str, Any] = {key: value for key, value in wanted.items() if key in known}
        try:
            try:
                gdown.download(archive.url, str(target), **options)
            except faults:
                if archive.folder_url is None:
                    raise
                gdown.download_folder(archive.folder_url, output=str(target), **options)
        except faults as error:
            shutil.rmtree(target, ignore_errors=True)
            detail = " ".join(str(error).split())[:160]
            raise self.give_up(archive.url, f"{_server(archive.url)} failed: {detail}") from error

    def give_up(self, url: str, reason: str) -> Unavailable:
        """Keep the other jobs of this run from trying `url` again."""
        self._remember(url, reason)
        return Unavailable(reason)

    def _transfer(self, url: str, target: Path, patience: float) -> None:
        try:
            timeout = (self._sources.connect_timeout, patience)
            with requests.get(url, stream=True, timeout=timeout) as response:
                status = response.status_code
                if status in _PASSING:
                    pause = response.headers.get("Retry-After", "")
                    raise _Transient(f"answered {status}", int(pause) if pause.isdecimal() else 0)
                if status != 200:
                    raise Unavailable(f"{_server(url)} answered {status}")
                _save(response, target)
        except requests.exceptions.ChunkedEncodingError as error:
            raise _Transient("cut the download short") from error
        except requests.RequestException as error:
            raise _Transient(_describe(error)) from error

    def _require_answer(self, url: str) -> None:
        """Fail within the connect time-out if the server is silent.

        A socket time-out does not bound this: it leaves out the name lookup, and applies afresh
        to each of a host's addresses.
        """
        server = _server(url)
        if server in self._answering:
            return
        if reason := self._recall(server):
            raise Unavailable(reason)
        limit = self._sources.connect_timeout
        outcome: list[str] = []

        def knock() -> None:
            try:
                requests.head(url, timeout=2 * limit).close()
                outcome.append("")
            except requests.RequestException as error:
                outcome.append(_describe(error))

        thread = threading.Thread(target=knock, daemon=True)
        thread.start()
        thread.join(limit)
        if fault := outcome[0] if outcome else f"did not answer within {limit:g} s":
            raise self.give_up(server, f"{server} {fault}")
        self._answering.add(server)

    def _note(self, subject: str) -> Path:
        return self._sources.cache / "failures" / digest(subject)

    def _remember(self, subject: str, reason: str) -> None:
        write_text(self._note(subject), f"{self._sources.run}\n{reason}")

    def _recall(self, subject: str) -> str:
        with suppress(OSError, ValueError):
            run, _, reason = self._note(subject).read_text(encoding="utf-8").partition("\n")
            if run == self._sources.run:
                return reason
        return ""


def _save(response: requests.Response, target: Path) -> None:
    length = response.headers.get("Content-Length", "")
    exact = length.isdecimal() and "Content-Encoding" not in response.headers
    name = urlsplit(response.url).path.rpartition("/")[2]
    total = int(length) if exact else None
    with (
        target.open("wb") as file,
        tqdm(desc=name, total=total, unit="B", unit_scale=True, delay=1, mininterval=1) as progress,
    ):
        for block in response.iter_content(1 << 16):
            progress.update(file.write(block))


def _describe(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "failed its TLS check"
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return "timed out"
    if isinstance(error, requests.ConnectionError):
        return "cannot be reached"
    return f"failed ({type(error).__name__})"
