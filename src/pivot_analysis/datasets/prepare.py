"""From an edition's files to an encoded corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import Corpus, CorpusInfo, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.datasets import textfiles
from pivot_analysis.datasets.declarations import SPLITS, Dataset, Part, Recipe, expand
from pivot_analysis.datasets.editions import choose_edition, recorded_files
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.datasets.textfiles import ENCODING, decode_labels
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.lines import line_chunks, read_lines
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.table import read_table
from pivot_analysis.options import options_from

_EDITION_FACTS = ("dataset", "title", "edition", "kind", "offensive", "evaluation_only")


def prepare(
    edition: Edition, settings: Mapping[str, Any], sources: Sources, seed: int = 0
) -> Corpus:
    """The corpus of an edition. `settings` are the dataset's in the config."""
    if settings.get("path"):
        path, options = Path(settings["path"]).expanduser(), options_from(CorpusOptions, settings)
        tokenizer = settings.get("tokenizer") or "default"
        loaded = load_corpus(path, options, tokenizer=tokenizer, seed=seed)
        corpus = loaded.corpus
        readings = tuple(map(str, loaded.readings))
        corpus.info = replace(corpus.info, warnings=loaded.warnings, readings=readings)
    else:
        dataset = sources.registry.dataset(edition.dataset)
        recipe = dataset.editions[edition.declared_as or edition.edition]
        corpus = encode_edition(dataset, recipe, recorded_files(edition, sources), seed)
    corpus.info = replace(corpus.info, **{key: getattr(edition, key) for key in _EDITION_FACTS})
    return corpus


def encode_edition(
    dataset: Dataset, recipe: Recipe, paths: Mapping[str, Path], seed: int
) -> Corpus:
    """Stream the files into one vocabulary. Each split holds class 0 first, in file order."""
    classes = dataset.classes
    encoder, reader = Encoder(recipe.tokenizer), _Reader(classes, recipe, paths)
    splits = {}
    for name in SPLITS:
        sizes = np.zeros(len(classes), np.int64)
        sentences = encoder.encode_chunks(reader.split(name, sizes))
        splits[name] = Split(sentences, np.repeat(np.arange(len(classes), dtype=np.int16), sizes))

    if recipe.document_lines:
        splits["train"].documents = 1 + np.arange(len(splits["train"])) // recipe.document_lines
    rows: dict[str, np.ndarray] = {}
    if recipe.cut:
        shares = dict(recipe.cut)
        whole = splits[source := shares.pop("from")]
        rows = stratified_cut(whole.labels, shares, source, seed)
        splits |= {name: whole.take(chosen) for name, chosen in rows.items()}
        if source in reader.labelled_splits:
            reader.labelled_splits.update(rows)
    dropped = {
        "blank_lines": reader.blank_lines,
        "undecodable_bytes": reader.notes.dropped_bytes,
        "repeats": reader.repeats,
    }
    if recipe.disjoint:
        held_out = np.concatenate([splits[name].sentences.hashes() for name in ("dev", "test")])
        leaked = np.isin(splits["train"].sentences.hashes(), held_out)
        splits["train"] = splits["train"].take(~leaked)
        dropped["in_dev_or_test"] = int(leaked.sum())
    for name, split in splits.items():
        counts = np.bincount(split.labels, minlength=len(classes))
        if not counts.all():
            missing = classes[counts.argmin()]
            raise InputError(f"The {name} set of {dataset.title} has no {missing} sentence.")
    info = CorpusInfo(
        seed=seed,
        dev_from_train=recipe.refit,
        dev_rows=tuple(rows["dev"].tolist()) if recipe.refit and rows else (),
        label_token=tuple(name for name in SPLITS if name in reader.labelled_splits),
        unescaped=recipe.unescape,
        dropped=dropped,
        capitals=encoder.capitals(),
    )
    train, dev, test = (splits[name] for name in SPLITS)
    return Corpus(encoder.words, classes, train, dev, test, encoder.tokenizer, info)


def stratified_cut(
    labels: np.ndarray, shares: Mapping[str, float], rest: str, seed: int
) -> dict[str, np.ndarray]:
    """Sorted rows for each named share of every class, with the remainder under `rest`."""
    random = np.random.default_rng(seed)
    split_of = np.full(len(labels), len(shares))
    for label in np.unique(labels):
        rows = random.permutation(np.flatnonzero(labels == label))
        ends = np.rint(np.cumsum(list(shares.values())) * len(rows)).astype(int)
        for index, piece in enumerate(np.split(rows, ends)):
            split_of[piece] = index
    return {name: np.flatnonzero(split_of == index) for index, name in enumerate([*shares, rest])}


def _stretch(part: Part, rows: int) -> slice:
    return slice(*(round(share * rows) for share in part.share))


@dataclass
class _Reader:
    """Reads the parts of a split, and keeps count of what it changed."""

    classes: list[str]
    recipe: Recipe
    paths: Mapping[str, Path]
    notes: Notes = field(default_factory=Notes)
    blank_lines: int = 0
    repeats: int = 0
    labelled_splits: set[str] = field(default_factory=set)

    def split(self, name: str, sizes: np.ndarray) -> Iterator[pa.Array]:
        """Clean chunks of text, class by class. Their sizes are added to `sizes`."""
        loaded = [self._part(name, part) for part in self.recipe.parts[name]]
        for index in range(len(self.classes)):
            chunks: Iterable[pa.Array] = (self._clean(c) for part in loaded for c in part[index])
            for chunk in [self._unique(chunks)] if name in self.recipe.unique else chunks:
                sizes[index] += len(chunk)
                yield chunk

    def _part(self, split: str, part: Part) -> list[Iterable[pa.Array]]:
        if part.class_files:
            files = expand(part.class_files)
            if len(files) != len(self.classes):
                raise InputError(
                    f"{part.class_files} must name one file for each of {self.classes}."
                )
            pairs = zip(files, self.classes, strict=True)
            return [self._class_file(split, self.paths[file], label) for file, label in pairs]
        texts: dict[str, list[str]] = {label: [] for label in self.classes}
        read = self._table if part.table else self._parallel if part.by_class else self._labelled
        for text, label in read(part):
            texts[label].append(text.strip())
        return [[pa.array(rows, pa.string())] for rows in texts.values()]

    def _class_file(self, split: str, path: Path, label: str) -> Iterator[pa.Array]:
        labelled = self.recipe.strip_label and textfiles.carries_label(path, label)
        if labelled:
            self.labelled_splits.add(split)
        for lines in line_chunks(path, encoding=ENCODING, notes=self.notes):
            yield textfiles.strip_label(lines, label) if labelled else lines

    def _parallel(self, part: Part) -> Iterator[tuple[str, str]]:
        for pattern, label in zip(part.by_class, self.classes, strict=True):
            for file in expand(pattern):
                lines = read_lines(self.paths[file], encoding=ENCODING, notes=self.notes)
                yield from ((text, label) for text in lines[_stretch(part, len(lines))])

    def _labelled(self, part: Part) -> Iterator[tuple[str, str]]:
        for lines, labels in zip(expand(part.lines), expand(part.labels), strict=True):
            texts = read_lines(self.paths[lines], encoding=ENCODING, notes=self.notes)
            codes = read_lines(self.paths[labels], encoding=ENCODING, notes=self.notes)
            if len(texts) != len(codes):
                raise InputError(f"{lines} has {len(texts)} lines and {labels} has {len(codes)}.")
            yield from zip(texts, decode_labels(codes, part.codes, labels), strict=True)

    def _table(self, part: Part) -> Iterator[tuple[str, str]]:
        rows = read_table(self.paths[part.table], encoding=ENCODING).frame
        rows = rows.iloc[_stretch(part, len(rows))]
        if part.ranges:
            for label, (low, high) in part.ranges.items():
                chosen = rows[part.text][rows[part.label].astype(float).between(low, high)]
                yield from ((text, label) for text in chosen)
        elif part.columns:
            for column, label in part.columns.items():
                yield from ((text, label) for text in rows[column])
        else:
            labels = decode_labels(rows[part.label], part.codes, part.table)
            yield from zip(rows[part.text], labels, strict=True)

    def _clean(self, lines: pa.Array) -> pa.Array:
        if self.recipe.unescape:
            lines = pc.utf8_trim_whitespace(textfiles.unescape_all(lines))
        kept = textfiles.non_blank(lines)
        self.blank_lines += len(lines) - len(kept)
        return kept

    def _unique(self, chunks: Iterable[pa.Array]) -> pa.Array:
        lines = pa.chunked_array(list(chunks), pa.string())
        kept = pc.unique(pc.replace_substring_regex(lines, r"\s+", " "))
        self.repeats += len(lines) - len(kept)
        return kept


def declared_corpus(
    name: str, sources: Sources, seed: int, pin: str | None = None
) -> tuple[Corpus, Edition]:
    """The most faithful available edition of a dataset in the registry, or the one pinned."""
    edition = choose_edition(name, {"edition": pin}, sources)
    if not edition.available:
        raise Unavailable(
            f"The corpus '{name}' is unavailable ({edition.reason}). Connect to the network once, "
            "or set PIVOT_MIRROR to a mirror that holds it."
        )
    return prepare(edition, {}, sources, seed), edition
