"""A user's labelled data as an encoded corpus, and from labels and predictions to classes."""

import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pivot_analysis.corpus.corpus import NO_PREDICTION, SPLITS, Corpus, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.splits import TEST, sentence_keys, split_corpus
from pivot_analysis.errors import InputError
from pivot_analysis.inputs import limits, names
from pivot_analysis.inputs.examples import Layout, open_examples
from pivot_analysis.inputs.layout import Batch, Table, is_filled, strings_of
from pivot_analysis.inputs.names import NO_LABEL, SPLIT_NAMES, column_key, label_key, tidy_label
from pivot_analysis.inputs.notes import Notes, Reading
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.table import is_in_memory
from pivot_analysis.messages import listing, plural, quoted

#: Up to this much text stays in memory as written. More is streamed again when it is asked for.
KEPT_BYTES = 16 << 20
#: A label like this, beside none of its kind, may stand for a gap.
_SIGN = re.compile(r"-\d+|[-+–—_.*/?]+")
_OTHER_CLASS = -2


class Rows(NamedTuple):
    """Consecutive examples of one file, as written. `extra` holds its other columns."""

    file: str
    unit: str
    places: np.ndarray
    texts: pa.Array
    ids: pa.Array | None
    extra: Any


class Examples:
    """The rows of a corpus that have a text and a label, which is among any chosen classes."""

    def __init__(self, data: Any, options: CorpusOptions) -> None:
        self.data = data
        self.options = options
        self.notes = Notes()
        self.chosen: list[str] = []
        self.declared: list[str] = []  # the classes that the first file names for its numbers
        self.left_out: set[str] = set()  # the labels that are not among the chosen classes
        self.spellings: dict[str, str] = {}  # each label as written, and its first place
        self.codes: list[np.ndarray] = []  # each row's position in `spellings`, and its split
        self.links: list[np.ndarray] = []  # of each side of a parallel row: its file and place
        self.documents: list[np.ndarray] = []  # a hash of each row's document, or of its file
        self.readings: list[Reading] = []
        self.extra_columns: dict[str, None] = {}
        self.index: pd.Index | None = None
        self.kept: list[Rows] = []

    def texts(self, progress: Callable[[int], None] | None) -> Iterator[pa.Array]:
        """Stream the texts. The rows are `kept` if they are few, or come from a pipe."""
        paths = [] if is_in_memory(self.data) else self.data
        is_pipe = any(p == "-" or (os.path.exists(p) and Path(p).is_fifo()) for p in paths)  # noqa: PTH110
        size = 0
        for rows in self.read():
            size += rows.texts.nbytes
            self.kept = [*self.kept, rows] if size <= KEPT_BYTES or is_pipe else []
            if progress:
                progress(sum(each.shape[1] for each in self.codes))
            yield rows.texts

    def read(self) -> Iterator[Rows]:
        """Stream the examples of every table."""
        for table, layouts, split in open_examples(self.data, self.options, self.notes):
            if not self.readings:
                self.index = table.index
                column = table.columns[layouts[0].roles.get("label", layouts[0].roles["text"])]
                self.declared = table.class_names.get(column, [])
                by_number = dict(enumerate(self.declared))
                named = {str(n): c for n, c in by_number.items() if str(n) not in self.declared}
                self.chosen = [named.get(str(c), str(c)) for c in self.options.classes or ()]
            counts = [0] * len(layouts)
            for batch in table.batches():
                for i, layout in enumerate(layouts):
                    rows = self._rows(table, batch, layout, split)
                    counts[i] += len(rows.places)
                    if len(layouts) > 1:
                        self.links.append(rows.places + np.int64(len(self.readings) << 40))
                    yield rows
            for layout, count in zip(layouts, counts, strict=True):
                self.readings.append(table.reading(layout.roles, count, layout.classes_from))

    def _rows(self, table: Table, batch: Batch, layout: Layout, split: int) -> Rows:
        cells = {role: table.values(batch, i, role) for role, i in layout.roles.items()}
        labels, codes = _distinct(cells.get("label"), layout.label, len(batch.places))
        written, parts = _distinct(cells.get("split"), SPLITS[split], len(batch.places))
        splits = np.array([SPLIT_NAMES.get(s.casefold(), -1) for s in written], np.int8)[parts]
        keys = {label_key(name) for name in self.chosen}
        gaps = set(NO_LABEL) if "label" in cells and not self.declared else {""}
        minus_one = np.array([label_key(each) == "-1" for each in labels])[codes]
        if np.array_equal(minus_one, splits == TEST) and "-1" not in map(label_key, self.spellings):
            gaps.add("-1")  # as in a test split whose labels are hidden
        has_text = is_filled(cells["text"])
        gaps -= keys
        has_label = np.array([tidy_label(each).casefold() not in gaps for each in labels])[codes]
        wanted = np.array([not keys or label_key(each) in keys for each in labels])[codes]
        for message, mask in (
            ("skipped {} without text", ~has_text & has_label & ("label" in cells)),
            ("skipped {} without a label", has_text & ~has_label),
            ("left out {} of other classes", has_text & has_label & ~wanted),
        ):
            table.notes.count(table.name, message, batch.places[mask], table.unit)
        kept = has_text & has_label & wanted
        self.left_out |= {labels[code] for code in np.unique(codes[has_label & ~wanted])}
        if (splits[kept] < 0).any():
            row = np.argmax(kept & (splits < 0))
            raise InputError(
                f"{table.name}, {table.unit} {batch.places[row]}: {quoted(written[parts[row]])} is "
                "no split. Write train, dev or test, or rename the column to have the data split."
            )
        numbers = np.zeros(len(labels), np.int16)
        for code in np.flatnonzero(np.bincount(codes[kept])):
            place = f"{table.name}, {table.unit} {batch.places[np.argmax(codes == code)]}"
            numbers[code] = self._number(tidy_label(labels[code]), place)
        self.codes.append(np.stack([numbers[codes[kept]], splits[kept]]))
        written, documents = _distinct(cells.get("document"), table.name, len(batch.places))
        hashes = np.array([zlib.crc32(name.encode()) for name in written], np.uint32)
        one = np.broadcast_to(hashes[0], kept.sum())  # which takes no memory
        self.documents.append(hashes[documents[kept]] if len(hashes) > 1 else one)
        taken = [i for role, i in layout.roles.items() if role != "document"]
        free = [i for i in range(len(table.columns)) if i not in taken]
        others = {table.columns[i]: batch.columns[i] for i in free}
        self.extra_columns |= dict.fromkeys(others)
        texts = cells["text"] if kept.all() else cells["text"].filter(kept)
        ids = cells["id"].filter(kept) if "id" in cells else None
        return Rows(table.name, table.unit, batch.places[kept], texts, ids, (others, kept))

    def _number(self, label: str, place: str) -> int:
        self.spellings.setdefault(label, place)
        too_many = len(self.spellings) > limits.MAX_CLASSES < len({*map(label_key, self.spellings)})
        if too_many or len(label) > limits.MAX_LABEL_LENGTH:
            raise InputError(
                f"{place}: the label {quoted(label)} is beyond the limits of {limits.MAX_CLASSES} "
                f"classes and {limits.MAX_LABEL_LENGTH} characters. Name a column of classes, not "
                "of ids, scores or texts, with --label-column."
            )
        return list(self.spellings).index(label)


def _distinct(column: pa.Array | None, default: str, size: int) -> tuple[list[str], np.ndarray]:
    """The distinct cells and each row's position among them. No column means `default`."""
    if column is None:
        return [default], np.zeros(size, np.int32)
    encoded = column.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


@dataclass(frozen=True)
class LoadedCorpus:
    """A corpus, how it was read, and the way back to the user's rows."""

    corpus: Corpus
    warnings: list[str]
    name: str
    readings: Sequence[Reading]
    parts: np.ndarray = field(repr=False)  # each row's split; within one, rows keep their order
    examples: Examples = field(repr=False)

    @property
    def extra_columns(self) -> list[str]:
        """The columns of any file that are not text, label, split or id."""
        return list(self.examples.extra_columns)

    def rows(self) -> Iterator[Rows]:
        """The examples with their texts as written, their ids and the `extra_columns`."""
        wanted = self.extra_columns
        again = Examples(self.examples.data, self.examples.options)
        for rows in self.examples.kept or again.read():
            columns, kept = rows.extra
            gap = pa.nulls(len(kept), pa.string())
            extra = [strings_of(columns[n], False) if n in columns else gap for n in wanted]
            if kept.any():
                yield rows._replace(extra=pa.table(extra, wanted).filter(kept) if extra else None)


def load_corpus(
    path: Any,
    options: CorpusOptions | None = None,
    *,
    tokenizer: str = "default",
    seed: int = 0,
    hold_out: bool = True,
    progress: Callable[[int], None] | None = None,
) -> LoadedCorpus:
    """Read a labelled table, a folder, a list of files, `-` or a DataFrame.

    A missing dev or test split is cut from train (only dev, without `hold_out`). `classes` keeps
    those classes, in that order. `progress` hears how many rows have been read.
    """
    if seed < 0:
        raise InputError(f"The seed must not be negative (got {seed}).")
    data = [path] if isinstance(path, str | os.PathLike) else path
    paths = [] if is_in_memory(data) else list(data)
    if not paths and not is_in_memory(data):
        raise InputError("No data was given.")
    name = names.printable(", ".join(map(str, paths))) or "data"
    examples = Examples(paths or data, options or CorpusOptions())
    encoder = Encoder(tokenizer)
    sentences = encoder.encode_chunks(examples.texts(progress))
    spellings, parts = np.hstack(examples.codes)
    examples.codes.clear()
    classes, positions = _classes(examples, np.bincount(spellings), name)
    whole = Split(sentences, positions[spellings])
    parts = parts.astype(np.int8)
    links = np.concatenate(examples.links) if examples.links else None
    whole.own_keys = sentence_keys(encoder.words, whole, parts, links)
    whole.documents = _documents(examples, parts, len(classes))
    places = dict(zip(classes["name"], classes["place"], strict=True))
    corpus, doubts = split_corpus(encoder, places, whole, parts, hold_out)
    corpus.info = replace(corpus.info, parallel=links is not None)
    examples.links.clear()
    warnings = [*examples.notes.messages(), *(f"{name}: {doubt}" for doubt in doubts)]
    return LoadedCorpus(corpus, warnings, name, examples.readings, parts, examples)


def _documents(examples: Examples, parts: np.ndarray, n_classes: int) -> np.ndarray | None:
    """Each row's document. Files are documents only if train has more of them than classes."""
    documents = np.concatenate(examples.documents)
    examples.documents.clear()
    has_several = len(pd.unique(documents[parts == parts.min()])) > n_classes
    return documents if has_several or examples.options.document_column else None


def _classes(examples: Examples, counts: np.ndarray, who: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Each class's `name`, first `place` and `rows`, in order, and the class of each spelling.

    Chosen classes keep their order and spelling, and declared ones their order.
    """
    spellings = pd.DataFrame(examples.spellings.items(), columns=["name", "place"])
    spellings["rows"] = counts
    keys = spellings["name"].map(label_key)
    commonest = spellings.sort_values(["rows", "name"], ascending=[False, True]).groupby(keys)
    classes = commonest.agg({"name": "first", "place": "first", "rows": "sum"})
    for spelling, key in zip(spellings["name"], keys, strict=True):
        if spelling != classes["name"][key]:
            examples.notes.say(who, f"read {quoted(spelling)} as {quoted(classes['name'][key])}")
    for name in examples.chosen:
        if label_key(name) not in classes.index:
            raise InputError(f"{who}: no row has the class {quoted(name)}. Correct --classes.")
        classes.loc[label_key(name), "name"] = name
    stated = [key for key in map(label_key, examples.chosen or examples.declared) if key in {*keys}]
    others = sorted(classes.index, key=names.class_order)
    classes = classes.loc[list(dict.fromkeys([*stated, *others]))]
    _check_classes(classes, who, bool(examples.chosen))
    return classes, classes.index.get_indexer(keys).astype(np.int16)


def _check_classes(classes: pd.DataFrame, who: str, are_chosen: bool) -> None:
    labels = list(classes["name"])
    rows = classes["rows"].sum()
    singles = {key.strip("[]'\"") for key in classes.index}
    for name, place, count in [] if are_chosen else classes.itertuples(index=False):
        parts = {label_key(part.strip(" []'\"")) for part in re.split("[,;|]", name)}
        if len(parts) > 1 and parts & singles:
            raise InputError(
                f"{place}: {quoted(name)} holds several labels, and an example can have only one "
                "class. Make a column with one label in each row, and name it with --label-column."
            )
        rest = [other for other in labels if other != name]
        is_scale = name == "-1" and rest in (["0", "1"], ["0", "+1"]) and count > rows / 4
        if len(rest) > 1 and list(filter(_SIGN.fullmatch, labels)) == [name] and not is_scale:
            raise InputError(
                f"{place}: the label {quoted(name)} ({plural(count, 'row')}) could be a class or "
                f"mean no label. Give --classes={','.join(rest)} to skip it, or "
                f"--classes={','.join(labels)} to keep it."
            )
    if len(labels) < 2 or len(labels) > max(rows / 2, 4 * (rows <= 4)):
        found = f"{len(labels):,} distinct labels" if len(labels) != 1 else "only one class"
        raise InputError(
            f"{who}: has {found} ({listing(labels, 3)}) in {plural(rows, 'row')} with a text and a "
            "label. Pivots need two classes or more, with several rows each. Check the export, "
            "--text-column and --label-column."
        )


def read_predictions(
    loaded: LoadedCorpus, wanted: Sequence[str], splits: Sequence[str]
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Each column's predicted classes for the rows of `splits`, end to end, and any warnings."""
    if loaded.corpus.info.parallel:
        raise InputError("--predictions needs one text in each row, so not --class-columns.")
    columns = {name: _prediction_column(loaded, name) for name in wanted}
    cells = pa.concat_tables(rows.extra.select([*{*columns.values()}]) for rows in loaded.rows())
    rows = np.concatenate([np.flatnonzero(loaded.parts == SPLITS.index(name)) for name in splits])
    where = "" if len(splits) == len(SPLITS) else f" of {' and '.join(splits)}"
    predictions = {}
    warnings = []
    for name, column in columns.items():
        written = cells[column].take(rows).fill_null("").combine_chunks().dictionary_encode()
        classes = _predicted_classes(loaded, name, written.dictionary.to_pylist())
        predictions[name] = classes[written.indices.to_numpy()]
        missing = int((predictions[name] == NO_PREDICTION).sum())
        if missing == len(rows):
            raise InputError(f"{loaded.name}: no row{where} has a prediction in {quoted(name)}.")
        if missing:
            warnings.append(f"{name}: skipped {plural(missing, 'row')}{where} without a prediction")
    return predictions, warnings


def _prediction_column(loaded: LoadedCorpus, name: str) -> str:
    found = [each for each in loaded.extra_columns if column_key(each) == column_key(name)]
    if name not in found and len(found) != 1:
        raise InputError(
            f"{loaded.name}: --predictions names {quoted(name)}, but the columns beside the text "
            f"and the label are {listing(loaded.extra_columns) or 'none'}. Correct it, or name the "
            "true labels with --label-column."
        )
    return name if name in found else found[0]


def _predicted_classes(loaded: LoadedCorpus, column: str, values: list[str]) -> np.ndarray:
    """The position of each value's class. A class that --classes left out is a wrong answer."""
    examples = loaded.examples
    known = dict.fromkeys(map(label_key, examples.left_out), _OTHER_CLASS)
    known |= {label_key(name): i for i, name in enumerate(loaded.corpus.classes)}
    for number, name in enumerate(examples.declared):
        known.setdefault(str(number), known.get(label_key(name), _OTHER_CLASS))
    strangers = (each for each in values if label_key(each) not in known)
    wrong = [each for each in strangers if tidy_label(each).casefold() not in NO_LABEL]
    if wrong:
        raise InputError(
            f"{loaded.name}: the predictions in {quoted(column)} include {listing(wrong, 3)}, and "
            f"the classes are {listing(loaded.corpus.classes)}. Write each prediction as its "
            "class, or leave it blank."
        )
    return np.array([known.get(label_key(each), NO_PREDICTION) for each in values], np.int16)
