"""An on-disk cache of what pretrained models computed, keyed by model recipe and sentence."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

FORMAT_VERSION = 1
_SAVE_EVERY = 1024  # sentences; an interrupted run loses at most this many
_QUERY_SIZE = 500  # below SQLite's oldest limit on parameters

log = logging.getLogger(__name__)

Compute = Callable[[list[str]], list[np.ndarray]]


class ScoreCache:
    """One float32 array per sentence, in a SQLite file per recipe.

    Sentences are stored as hashes, never as text. Several runs may share the file: the first
    value written wins and everyone reads that one. With `folder=None`, or a file that cannot be
    used, values are kept for the life of this object only.
    """

    def __init__(self, folder: Path | None, recipe: str) -> None:
        name = f"v{FORMAT_VERSION}-{_key(recipe).hex()}.sqlite"
        self.path = None if folder is None else Path(folder) / name
        self._memory: dict[str, np.ndarray] = {}

    def fetch(
        self, texts: Sequence[str], compute: Compute, tell: Callable[[str], None] | None = None
    ) -> list[np.ndarray]:
        """The value of each text. `compute` sees each unknown text once, in sorted chunks."""
        wanted = sorted(set(texts) - self._memory.keys())
        self._memory.update(self._exchange(wanted, {}))
        missing = [text for text in wanted if text not in self._memory]
        for start in range(0, len(missing), _SAVE_EVERY):
            if tell:
                tell(f"{start:,} of {len(missing):,} new sentences scored")
            chunk = missing[start : start + _SAVE_EVERY]
            values = [np.asarray(value, dtype="<f4") for value in compute(chunk)]
            fresh = dict(zip(chunk, values, strict=True))
            self._memory.update(fresh | self._exchange(chunk, fresh))
        return [self._memory[text] for text in texts]

    def _exchange(self, texts: list[str], fresh: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Store `fresh`, then read what the file holds for `texts`."""
        if self.path is None or not texts:
            return {}
        by_key = {_key(text): text for text in texts}
        keys = list(by_key)
        found = {}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=120)) as db:
                with db:
                    db.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, value)")
                    db.executemany(
                        "INSERT OR IGNORE INTO scores VALUES (?, ?)",
                        [(_key(text), value.tobytes()) for text, value in fresh.items()],
                    )
                for start in range(0, len(keys), _QUERY_SIZE):
                    part = keys[start : start + _QUERY_SIZE]
                    query = f"SELECT * FROM scores WHERE key IN ({','.join('?' * len(part))})"
                    for key, value in db.execute(query, part):
                        found[by_key[key]] = np.frombuffer(value, dtype="<f4")
        except (OSError, sqlite3.Error) as error:
            log.warning(
                "The score cache %s cannot be used (%s), so scores are not saved. "
                "It is safe to delete.",
                self.path,
                error,
            )
            self.path = None
        return found


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
