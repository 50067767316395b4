"""The encoded corpus: labelled sentences in three splits over one vocabulary."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.corpus.encoder import Encoder, Texts, join_words, string_array
from pivot_analysis.corpus.sentences import Sentences, is_among, mixed
from pivot_analysis.errors import InputError
from pivot_analysis.options import options_from
from pivot_analysis.storage import StrPath, atomic_path, read_versioned, write_versioned

SPLITS = ("train", "dev", "test")
FORMAT_VERSION = 1
#: In place of a class's position, for a row that a classifier was not run on.
NO_PREDICTION = -1
#: A key without this many lower bits names the group that must stay in one split.
GROUP_SHIFT = np.uint64(32)
_OPTIONAL = ("own_keys", "documents")


@dataclass(frozen=True)
class CorpusInfo:
    """Where a corpus came from and how it was prepared."""

    dataset: str = ""
    title: str = ""
    edition: str = ""
    kind: str = ""
    """The kind of edition, or `user` or `synthetic`."""
    offensive: bool = False
    """Whether reports must leave out its sentences."""
    evaluation_only: bool = False
    seed: int = 0
    cut: Sequence[str] = ()
    """The splits that were cut from a user's training data."""
    dev_from_train: bool = False
    """Whether dev was cut from train, so that a tuned model is refitted on both."""
    dev_rows: Sequence[int] = ()
    """The positions of the dev sentences in the original training data, if known."""
    label_token: Sequence[str] = ()
    """The splits whose sentences began with their label, which was removed."""
    unescaped: bool = False
    dropped: Mapping[str, int] = field(default_factory=dict)
    """Counts of what preparation left out, by cause."""
    warnings: Sequence[str] = ()
    readings: Sequence[str] = ()
    """How each of a user's files was read."""
    ngrams: int = 1
    """The longest phrase that counts as a word."""
    capitals: Mapping[str, float] = field(default_factory=dict, repr=False)
    """The words that are mostly capitalised inside a sentence, with the share of such uses."""
    parallel: bool = False
    """Whether the rows that share a group of keys may be rewrites of each other."""

    @property
    def is_own(self) -> bool:
        """Whether it came from a user's files, as opposed to a pinned edition."""
        return self.kind in ("user", "synthetic")

    @property
    def labels(self) -> dict[str, str]:
        """The columns that name the data on every row of an exported table."""
        return {"dataset": self.dataset, "edition": self.edition}

    def to_dict(self) -> dict[str, Any]:
        """The stored form, in which `dev_from_train` is called `refit`."""
        stored = dict(vars(self))
        stored["refit"] = stored.pop("dev_from_train")
        return stored

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Read the stored form."""
        values = {key: tuple(v) if isinstance(v, list) else v for key, v in stored.items()}
        return options_from(cls, values, dev_from_train=bool(stored.get("refit")))


@dataclass
class Split:
    """Sentences, and for each the position of its class in `Corpus.classes`."""

    sentences: Sentences
    labels: np.ndarray
    own_keys: np.ndarray | None = None
    """From `sentence_keys`, in a user's corpus. They stay with their rows."""
    documents: np.ndarray | None = None
    """A number for each row's document, or 0 where that is unknown."""

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def empty(cls) -> Split:
        """A split without sentences."""
        return cls(Sentences.from_lists([]), np.empty(0, np.int16))

    @classmethod
    def concat(cls, parts: Sequence[Split]) -> Split:
        """The sentences of all `parts`, in order."""
        sentences = Sentences.concat([part.sentences for part in parts])
        labels = np.concatenate([part.labels for part in parts])
        optional = {}
        for name in _OPTIONAL:
            found = [getattr(part, name) for part in parts if getattr(part, name) is not None]
            if found and sum(map(len, found)) == len(labels):
                optional[name] = np.concatenate(found)
        return cls(sentences, labels, **optional)

    def optional(self, rows: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """Those of `own_keys` and `documents` that it has, at `rows`."""
        present = (name for name in _OPTIONAL if getattr(self, name) is not None)
        return {name: getattr(self, name)[rows] for name in present}

    @cached_property
    def hashes(self) -> np.ndarray:
        """A 64-bit hash of each sentence."""
        return self.sentences.hashes()

    @property
    def keys(self) -> np.ndarray:
        """A number for each distinct sentence, to sort and sample by.

        In a user's corpus it depends on neither the order of the rows nor the alphabet.
        """
        return self.hashes if self.own_keys is None else self.own_keys

    def labelled_hashes(self) -> np.ndarray:
        """A hash of each sentence together with its label."""
        return self.hashes ^ (self.labels.astype(np.uint64) << np.uint64(48))

    def take(self, rows: np.ndarray) -> Split:
        """A copy of the sentences at `rows`, given as positions or as a mask."""
        return Split(self.sentences.take(rows), self.labels[rows], **self.optional(rows))


@dataclass
class Corpus:
    """A labelled corpus before balancing. `words` covers every split."""

    words: pa.Array
    classes: Sequence[str]
    train: Split
    dev: Split
    test: Split
    tokenizer: str = "default"
    info: CorpusInfo = field(default_factory=CorpusInfo)

    def __post_init__(self) -> None:
        self.words = string_array(self.words).cast(pa.string())
        self.classes = tuple(self.classes)

    @classmethod
    def from_texts(
        cls,
        splits: Mapping[str, tuple[Texts, Iterable[Any]]],
        classes: Sequence[str] | None = None,
        tokenizer: str = "default",
        info: CorpusInfo | None = None,
    ) -> Corpus:
        """Encode `{split: (texts, class names)}`. Classes are sorted unless given."""
        names = {split: [str(label) for label in labels] for split, (_, labels) in splits.items()}
        found = sorted({label for labels in names.values() for label in labels})
        position = {name: index for index, name in enumerate(classes or found)}
        encoder = Encoder(tokenizer)
        parts = {split: Split.empty() for split in SPLITS}
        for split in (split for split in SPLITS if split in splits):
            sentences = encoder.encode(splits[split][0])
            parts[split] = Split(sentences, np.array([position[n] for n in names[split]], np.int16))
        train, dev, test = parts.values()
        return cls(encoder.words, list(position), train, dev, test, tokenizer, info or CorpusInfo())

    @property
    def splits(self) -> dict[str, Split]:
        """The three splits by name."""
        return {"train": self.train, "dev": self.dev, "test": self.test}

    def final_train(self) -> Split:
        """What a tuned model is fitted on: train, with dev back in place if it was cut from it."""
        if not self.info.dev_from_train or not len(self.dev):
            return self.train
        both = Split.concat([self.train, self.dev])
        if len(self.info.dev_rows) != len(self.dev):
            return both
        rest = np.delete(np.arange(len(both)), self.info.dev_rows)
        return both.take(np.argsort(np.concatenate([rest, self.info.dev_rows])))

    def encoder(self) -> Encoder:
        """An encoder that agrees with this corpus, and numbers unseen words after its own."""
        return Encoder(self.tokenizer, self.words)

    def encode(self, texts: Texts) -> Sentences:
        """Encode other texts. Unseen words get ids from `len(words)` up, valid for this call."""
        return self.encoder().encode(texts)

    def decode(self, sentences: Sentences) -> list[str]:
        """Each sentence as its words joined by spaces."""
        return join_words(self.words, sentences).to_pylist()

    def decode_rows(self, rows: np.ndarray) -> list[str]:
        """`decode` for positions in train, dev and test, end to end."""
        return self.decode(Split.concat([*self.splits.values()]).sentences.take(rows))

    def word_mask(self, words: Iterable[str]) -> np.ndarray:
        """For each word of the vocabulary, whether it is among `words`."""
        found = pc.is_in(self.words, value_set=pa.array(list(words), pa.string()))
        return found.to_numpy(zero_copy_only=False)

    def retokenize(self, tokenizer: str) -> Corpus:
        """The same sentences under another tokeniser."""
        if tokenizer == self.tokenizer:
            return self
        encoder, splits = Encoder(tokenizer), self.splits
        for name, split in splits.items():
            texts = (join_words(self.words, chunk) for _, chunk in split.sentences.chunks())
            splits[name] = replace(split, sentences=encoder.encode_chunks(texts))
        train, dev, test = splits.values()
        return Corpus(encoder.words, self.classes, train, dev, test, tokenizer, self.info)

    def without(self, texts: Texts) -> Corpus:
        """The corpus with every copy of `texts` dropped from train and dev."""
        return self._without(self.encode(texts).hashes())

    def _without(self, unwanted: np.ndarray) -> Corpus:
        unwanted = np.sort(unwanted)
        keep = [~is_among(split.hashes, unwanted) for split in (self.train, self.dev)]
        if all(rows.all() for rows in keep):
            return self
        train, dev = self.train.take(keep[0]), self.dev.take(keep[1])
        return replace(self, train=train, dev=dev, info=replace(self.info, dev_rows=()))

    def hold_out(self, sources: Texts) -> tuple[Corpus, list[str]]:
        """The corpus without the sources that are to be judged, and any warning.

        A pinned edition also loses the copies of its test sentences, so that its results do not
        depend on which systems rewrote them. Nothing is dropped if most of a class, or all of dev,
        would be.
        """
        tested = [] if self.info.is_own else [self.test.hashes]
        rest = self._without(np.concatenate([self.encode(sources).hashes(), *tested]))
        before, after = (
            np.bincount(each.train.labels, minlength=len(self.classes)) for each in (self, rest)
        )
        if (after < before / 2).any() or (len(self.dev) and not len(rest.dev)):
            return self, [
                "Too many training sentences are also sources to hold them out. The pivots and "
                "the scorers have seen them, which favours outputs that copy."
            ]
        return rest, []

    def digest(self) -> str:
        """A SHA-256 of the words, classes, sentences and labels."""
        digest = hashlib.sha256("\n".join([*self.classes, *self.words.to_pylist()]).encode())
        for split in self.splits.values():
            for array in _arrays(split).values():
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def content_digest(self) -> str:
        """A hash of each split's labelled texts, whatever their order."""
        words = pd.util.hash_array(self.words.to_numpy(zero_copy_only=False), categorize=False)
        classes = pd.util.hash_array(np.array(self.classes, object))
        rows = (s.sentences.hashes(words) ^ classes[s.labels] for s in self.splits.values())
        return hashlib.sha256(np.array([mixed(each).sum() for each in rows]).data).hexdigest()

    def save(self, folder: StrPath) -> None:
        """Write the corpus as a folder, atomically."""
        with atomic_path(folder) as partial:
            partial.mkdir()
            # A token holds no white space, so one word a line is exact.
            (partial / "words.txt").write_bytes("\n".join(self.words.to_pylist()).encode())
            for name, split in self.splits.items():
                for part, array in (_arrays(split) | split.optional()).items():
                    np.save(partial / f"{name}.{part}.npy", array, allow_pickle=False)
            meta = self.info.to_dict()
            header = {"classes": self.classes, "tokenizer": self.tokenizer, "meta": meta}
            write_versioned(partial / "corpus.json", "corpus", FORMAT_VERSION, header)

    @classmethod
    def load(cls, folder: StrPath) -> Corpus:
        """Open a saved corpus. Its arrays are mapped from disk, read-only."""
        folder = Path(folder)
        header = read_versioned(folder / "corpus.json", "corpus", FORMAT_VERSION)

        def mapped(name: str) -> np.ndarray:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))

        def split(name: str) -> Split:
            sentences = Sentences(mapped(f"{name}.ids"), mapped(f"{name}.offsets"))
            stored = (part for part in _OPTIONAL if (folder / f"{name}.{part}.npy").exists())
            optional = {part: mapped(f"{name}.{part}") for part in stored}
            return Split(sentences, mapped(f"{name}.labels"), **optional)

        try:
            words = (folder / "words.txt").read_bytes().decode().split()
            train, dev, test = map(split, SPLITS)
        except (OSError, ValueError, EOFError) as error:
            raise InputError(f"The corpus in {folder} is damaged ({error}). Delete it.") from error
        info = CorpusInfo.from_dict(header["meta"])
        return cls(words, header["classes"], train, dev, test, header["tokenizer"], info)


def _arrays(split: Split) -> dict[str, np.ndarray]:
    return {
        "ids": split.sentences.ids.astype(np.int32, copy=False),
        "offsets": split.sentences.offsets.astype(np.int64, copy=False),
        "labels": split.labels.astype(np.int16, copy=False),
    }
