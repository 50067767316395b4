"""From an edition's files to an encoded corpus."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.info import CorpusInfo
from pivot_analysis.datasets import textfiles
from pivot_analysis.datasets.editions import recorded_files
from pivot_analysis.datasets.registry import SPLITS, Entry, edition_option, expand, parts
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.datasets.textfiles import decode_labels, read_rows
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.options import options_from

_META_KEYS = ("dataset", "title", "edition", "kind", "offensive", "evaluation_only")


def prepare(
    record: Mapping[str, Any], settings: Mapping[str, Any], sources: Sources, seed: int = 0
) -> Corpus:
    """The corpus that an edition record names. `settings` are the dataset's in the config."""
    if settings.get("path"):
        loaded = load_corpus(
            Path(settings["path"]).expanduser(),
            options_from(CorpusOptions, settings),
            tokenizer=settings.get("tokenizer") or "default",
            seed=seed,
        )
        corpus = loaded.corpus
        corpus.info = replace(corpus.info, warnings=loaded.warnings)
    else:
        dataset = sources.registry.dataset(record["dataset"])
        edition = dataset["editions"][record["edition"]]
        corpus = encode_edition(dataset, edition, recorded_files(record, sources), seed)
    corpus.info = replace(corpus.info, **{key: record[key] for key in _META_KEYS})
    return corpus


def encode_edition(dataset: Entry, edition: Entry, paths: Mapping[str, Path], seed: int) -> Corpus:
    """Stream the files into one vocabulary. Each split holds class 0 first, in file order."""
    classes = dataset["classes"]
    encoder = Encoder(edition_option(dataset, edition, "tokenizer", "whitespace"))
    reader = _Reader(
        classes,
        paths,
        unescape=edition_option(dataset, edition, "unescape", False),
        strip_label=edition_option(dataset, edition, "strip_label", False),
    )
    splits = {}
    for name in SPLITS:
        sizes = np.zeros(len(classes), np.int64)
        chunks = reader.split(name, parts(edition, name), name in edition.get("unique", ()), sizes)
        sentences = encoder.encode_chunks(chunks)
        splits[name] = Split(sentences, np.repeat(np.arange(len(classes), dtype=np.int16), sizes))

    meta: dict[str, Any] = {
        "seed": seed,
        "refit": bool(edition.get("refit")),
        "label_token": reader.labelled_splits,
        "unescaped": reader.unescape,
        "dropped": {
            key: reader.dropped[key] for key in ("blank_lines", "undecodable_bytes", "repeats")
        },
    }
    if "cut" in edition:
        shares = dict(edition["cut"])
        whole = splits[source := shares.pop("from")]
        rows = stratified_cut(whole.labels, shares, source, seed)
        splits |= {name: whole.take(chosen) for name, chosen in rows.items()}
        if source in reader.labelled_splits:
            meta["label_token"] = [s for s in SPLITS if s in rows or s in reader.labelled_splits]
        if meta["refit"]:
            meta["dev_rows"] = rows["dev"].tolist()
    if edition.get("disjoint"):
        held_out = np.concatenate([splits[name].sentences.hashes() for name in ("dev", "test")])
        leaked = np.isin(splits["train"].sentences.hashes(), held_out)
        splits["train"] = splits["train"].take(~leaked)
        meta["dropped"]["in_dev_or_test"] = int(leaked.sum())
    for name, split in splits.items():
        counts = np.bincount(split.labels, minlength=len(classes))
        if not counts.all():
            missing = classes[counts.argmin()]
            raise InputError(f"The {name} set of {dataset['title']} has no {missing} sentence.")
    train, dev, test = (splits[name] for name in SPLITS)
    return Corpus(
        encoder.words, classes, train, dev, test, encoder.tokenizer, CorpusInfo.from_dict(meta)
    )


def stratified_cut(
    labels: np.ndarray, shares: Mapping[str, float], rest: str, seed: int
) -> dict[str, np.ndarray]:
    """Sorted rows for each named share of every class, with the remainder under `rest`."""
    random = np.random.default_rng(seed)
    owner = np.full(len(labels), len(shares))
    for label in np.unique(labels):
        rows = random.permutation(np.flatnonzero(labels == label))
        ends = np.rint(np.cumsum(list(shares.values())) * len(rows)).astype(int)
        for index, piece in enumerate(np.split(rows, ends)):
            owner[piece] = index
    return {name: np.flatnonzero(owner == index) for index, name in enumerate([*shares, rest])}


@dataclass
class _Reader:
    """Reads the parts of a split, and keeps count of what it changed."""

    classes: list[str]
    paths: Mapping[str, Path]
    unescape: bool
    strip_label: bool
    dropped: Counter[str] = field(default_factory=Counter)
    labelled_splits: list[str] = field(default_factory=list)

    def split(
        self, name: str, declared: list[str | Entry], unique: bool, sizes: np.ndarray
    ) -> Iterator[pa.Array]:
        """Clean chunks of text, class by class. Their sizes are added to `sizes`."""
        loaded = [self._part(name, part) for part in declared]
        for index in range(len(self.classes)):
            chunks: Iterable[pa.Array] = (self._clean(c) for part in loaded for c in part[index])
            for chunk in [self._unique(chunks)] if unique else chunks:
                sizes[index] += len(chunk)
                yield chunk

    def _part(self, split: str, part: str | Entry) -> list[Iterable[pa.Array]]:
        if isinstance(part, str):
            files = expand(part)
            if len(files) != len(self.classes):
                raise InputError(f"{part} must name one file for each of {self.classes}.")
            pairs = zip(files, self.classes, strict=True)
            return [self._class_file(split, self.paths[file], label) for file, label in pairs]
        texts: dict[str, list[str]] = {label: [] for label in self.classes}
        for text, label in self._table(part) if "table" in part else self._labelled_lines(part):
            texts[label].append(text.strip())
        return [[pa.array(rows, pa.string())] for rows in texts.values()]

    def _class_file(self, split: str, path: Path, label: str) -> Iterator[pa.Array]:
        labelled = self.strip_label and textfiles.carries_label(path, label)
        if labelled and split not in self.labelled_splits:
            self.labelled_splits.append(split)
        for lines in textfiles.stream_lines(path, self.dropped):
            yield textfiles.strip_label(lines, label) if labelled else lines

    def _labelled_lines(self, part: Entry) -> Iterator[tuple[str, str]]:
        for lines, labels in zip(expand(part["lines"]), expand(part["labels"]), strict=True):
            texts = textfiles.read_lines(self.paths[lines], self.dropped)
            codes = textfiles.read_lines(self.paths[labels], self.dropped)
            if len(texts) != len(codes):
                raise InputError(f"{lines} has {len(texts)} lines and {labels} has {len(codes)}.")
            yield from zip(texts, decode_labels(codes, part["codes"], labels), strict=True)

    def _table(self, part: Entry) -> Iterator[tuple[str, str]]:
        rows = read_rows(self.paths[part["table"]], tabs=part["table"].endswith(".tsv"))
        if "columns" in part:
            for column, label in part["columns"].items():
                yield from ((row[column], label) for row in rows)
        else:
            labels = decode_labels([r[part["label"]] for r in rows], part["codes"], part["table"])
            yield from zip((row[part["text"]] for row in rows), labels, strict=True)

    def _clean(self, lines: pa.Array) -> pa.Array:
        if self.unescape:
            lines = pc.utf8_trim_whitespace(textfiles.unescape_all(lines))
        kept = textfiles.non_blank(lines)
        self.dropped["blank_lines"] += len(lines) - len(kept)
        return kept

    def _unique(self, chunks: Iterable[pa.Array]) -> pa.Array:
        lines = pa.chunked_array(list(chunks), pa.string())
        kept = pc.unique(pc.replace_substring_regex(lines, r"\s+", " "))
        self.dropped["repeats"] += len(lines) - len(kept)
        return kept
