"""What pretrained models say of texts. Each distinct text is scored once, and then cached."""

import gc
import hashlib
import json
import logging
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import regex
from scipy import special

from pivot_analysis.corpus.tokenize import SPACELESS
from pivot_analysis.evaluation.recipe import ModelUse
from pivot_analysis.evaluation.scorers.hub import Model, file_digest, find_model
from pivot_analysis.evaluation.scorers.passages import halves, mean_vectors

Progress = Callable[[str], None]
Texts = Sequence[str]
_VALUES_VERSION = 2
"""Part of the cache's key. Raise it when a network's values change."""
_NO_SPACE_BEFORE = re.compile(r" (?=[.,!?;:%)\]]|n't\b|'(?:s|m|d|re|ve|ll)\b)")
_NO_SPACE_AFTER = re.compile(r"(?<=[($\[]) ")
_NO_SPACE_BETWEEN = regex.compile(rf"(?<=[{SPACELESS}ー。、]) (?=[{SPACELESS}ー。、])")
FORMAT_VERSION = 1
_CLASSIFIED_LETTERS = 400
_SAVE_EVERY = 1024  # sentences; an interrupted run loses at most this many
_QUERY_SIZE = 500  # below SQLite's oldest limit on parameters

log = logging.getLogger(__name__)

Compute = Callable[[list[str]], list[np.ndarray]]


def as_prose(tokens: str) -> str:
    """Turn normalised tokens into the kind of text that pretrained models were trained on.

    Every side goes through this, so a system is not rewarded for its casing or spacing.
    """
    text = _NO_SPACE_AFTER.sub("", _NO_SPACE_BEFORE.sub("", tokens))
    text = re.sub(r"\bi\b", "I", _NO_SPACE_BETWEEN.sub("", text))
    return text[:1].upper() + text[1:]


class ModelRunner:
    """Runs models on the texts that the cache lacks.

    It holds one model in memory at a time, unless it is to `keep` them for further calls.
    """

    def __init__(
        self, device: str, cache: Path | None, progress: Progress = print, keep: bool = False
    ) -> None:
        self._device, self._folder, self._progress, self._keep = device, cache, progress, keep
        self._models: dict[ModelUse, Model] = {}
        self._digests: dict[ModelUse, str] = {}
        self._caches: dict[ModelUse, ScoreCache] = {}
        self._loaded: dict[ModelUse, Callable[[list[str]], np.ndarray]] = {}

    def model(self, use: ModelUse) -> Model:
        """The model behind a name."""
        if use not in self._models:
            self._models[use] = find_model(use.name, use.revision)
        return self._models[use]

    def load(self, use: ModelUse) -> Callable[[list[str]], np.ndarray]:
        """The model's network. Any files that it lacks are downloaded."""
        from pivot_analysis.classifiers.device import choose_device
        from pivot_analysis.evaluation.scorers.networks import NETWORKS

        if use not in self._loaded:
            if self._loaded and not self._keep:
                self._loaded.clear()
                gc.collect()
            self._progress(f"Loading {use.name}")
            device = choose_device(self._device)
            self._loaded[use] = NETWORKS[use.network](self.model(use), device, use.max_tokens)
        return self._loaded[use]

    def weights_digest(self, use: ModelUse) -> str:
        """Identifies a model whether it is given by name or as a folder."""
        if use not in self._digests:
            if not self.model(use).weight_files():
                self.load(use)
            self._digests[use] = file_digest(*self.model(use).weight_files())
        return self._digests[use]

    def vectors(self, use: ModelUse, texts: Texts) -> np.ndarray:
        """An encoder's unit vector for each text."""
        return self._rows(use, texts)[:, :-1]

    def text_vectors(self, use: ModelUse, tokens: Texts) -> np.ndarray:
        """`vectors` of normalised texts, of which long ones are read passage by passage."""
        return mean_vectors(lambda texts: self.vectors(use, [*map(as_prose, texts)]), tokens)

    def losses(self, use: ModelUse, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        """Each text's negative log-likelihood, and the number of tokens it is summed over."""
        rows = self._rows(use, texts).astype(np.float64)
        return rows[:, 0], rows[:, 1].astype(int)

    def probabilities(self, use: ModelUse, texts: Texts) -> np.ndarray:
        """A classifier's scores as transformers' pipeline gives them, as texts by labels."""
        logits = self._rows(use, texts)[:, :-1].astype(np.float64)
        activation = self.model(use).activation
        if activation == "softmax":
            return special.softmax(logits, axis=1)
        return special.expit(logits) if activation == "sigmoid" else logits

    def pair_scores(self, use: ModelUse, first: Texts, second: Texts) -> np.ndarray:
        """A cross-encoder's score or its logits, as pairs by labels."""
        return self._rows(use, _as_json(first, second))[:, :-1].astype(np.float64)

    def is_cut(self, use: ModelUse, texts: Texts, second: Texts | None = None) -> np.ndarray:
        """Whether each text, or each pair, is longer than the model reads."""
        return self._rows(use, texts if second is None else _as_json(texts, second))[:, -1] > 0

    def _rows(self, use: ModelUse, texts: Texts) -> np.ndarray:
        """The network's values. If it `reads_all`, a text that it would cut is read in pieces."""
        rows = self._cached(use, texts)
        cut = np.flatnonzero(rows[:, -1] > 0).tolist()
        if not (use.reads_all and cut):
            return rows
        parts = [_pieces(texts[row], use.network) for row in cut]
        pieces = [piece for each in parts for piece in each]
        values, starts = self._rows(use, pieces), np.cumsum([0, *map(len, parts[:-1])])
        sizes = np.array([[len(piece) + 1] for piece in pieces])
        rows[cut] = np.add.reduceat(values * sizes, starts) / np.add.reduceat(sizes, starts)
        if use.network == "language model":
            rows[cut] = np.add.reduceat(values, starts)
        elif use.network == "encoder":
            rows[cut] /= np.linalg.norm(rows[cut], axis=1, keepdims=True)
        elif self.model(use).activation == "sigmoid" and len(self.model(use).labels) > 1:
            rows[cut] = np.maximum.reduceat(values, starts)  # Such a label may be anywhere.
        return rows

    def _cached(self, use: ModelUse, texts: Texts) -> np.ndarray:
        if use not in self._caches:
            key = f"{use.network}-v{_VALUES_VERSION}:{self.model(use).revision}:{use.max_tokens}"
            self._caches[use] = ScoreCache(self._folder, key)

        def tell(step: str) -> None:
            self._progress(f"{Path(use.name).name}: {step}")

        return np.stack(self._caches[use].fetch(texts, lambda new: [*self.load(use)(new)], tell))


def _pieces(text: str, network: str) -> list[str]:
    """A text in halves. A classifier favours a text's end, so it gets short pieces."""
    if network == "cross-encoder":
        return _as_json(*map(halves, json.loads(text)))
    found = []
    for half in halves(text):
        is_long = network == "classifier" and len(half) > _CLASSIFIED_LETTERS
        found += _pieces(half, network) if is_long else [half]
    return found


def _as_json(first: Texts, second: Texts) -> list[str]:
    return [json.dumps(pair) for pair in zip(first, second, strict=True)]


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
