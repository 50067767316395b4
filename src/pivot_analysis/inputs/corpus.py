"""A user's labelled data as an encoded corpus."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import SPLITS, Corpus, Sentences, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.info import CorpusInfo
from pivot_analysis.corpus.splits import DEV, TEST, TRAIN, cut_splits
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.classes import ClassTally
from pivot_analysis.inputs.examples import open_examples
from pivot_analysis.inputs.labelled import LabelledTable, Rows
from pivot_analysis.inputs.notes import Notes
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.inputs.readings import Reading
from pivot_analysis.messages import listing, plural, quoted

FEW_EXAMPLES = 30
_UNSEGMENTED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{12}"


@dataclass(frozen=True)
class LoadedCorpus:
    """A corpus, how it was read, and the way back to the user's rows.

    Attributes:
        corpus: The encoded examples.
        warnings: What was skipped or assumed.
        name: The input, for messages.
        readings: How each file was read.
        parts: Each row's split (0, 1, 2) in input order. Within a split, rows keep that order.
    """

    corpus: Corpus
    warnings: list[str]
    name: str
    readings: Sequence[Reading]
    parts: np.ndarray = field(repr=False)
    _tables: Sequence[LabelledTable] = field(repr=False)

    @property
    def extra_columns(self) -> list[str]:
        """The columns of `Rows.extra`: those of any file that are not text, label, split or id."""
        return list(dict.fromkeys(name for table in self._tables for name in table.other_columns))

    def rows(self) -> Iterator[Rows]:
        """Read the input again, for its texts as written, its ids and its other columns."""
        for table in self._tables:
            yield from table.rows(self.corpus.classes, Notes(), self.extra_columns)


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
    options, notes = options or CorpusOptions(), Notes()
    name, tables = open_examples(path, options, notes)
    declared = tables[0].class_names
    by_number = {str(number): label for number, label in enumerate(declared)}
    chosen = [str(each) for each in options.classes or ()]
    chosen = [each if each in declared else by_number.get(each, each) for each in chosen]
    encoder, tally = Encoder(tokenizer), ClassTally(name, chosen)
    sentences = encoder.encode_chunks(tally.texts(tables, notes, progress))
    if not chosen and (others := tally.classes_beside_test_only("-1")):
        notes.say(name, "took the label -1, which only test rows have, to mean no label")
        encoder, tally = Encoder(tokenizer), ClassTally(name, others)
        sentences = encoder.encode_chunks(tally.texts(tables, Notes(), progress))
    names, labels, parts, first_places = tally.finish(declared, notes)
    if not chosen and "-1" in names and len(names) > 2:
        labelled = ",".join(label for label in names if label != "-1")
        notes.say(name, f"took -1 as a class; if it means no label, give --classes {labelled}")
    if (first := int(parts.min())) != TRAIN:
        notes.say(name, f"has no train split, so its {SPLITS[first]} split is used as train")
        parts[parts == first] = TRAIN
    cut = [part for part in ((TEST, DEV) if hold_out else (DEV,)) if not (parts == part).any()]
    sizes = np.bincount(labels[parts == TRAIN], minlength=len(names))
    _check_sizes(sizes, cut, names, first_places)
    if cut and (scattered := _cut(sentences, labels, parts, cut, seed)):
        notes.say(
            name,
            f"too few distinct sentences in {listing(names[i] for i in scattered)} to keep copies "
            "in one split, so held-out accuracy is too high",
        )
    train, dev, test = (
        Split(part, labels[parts == i]) for i, part in enumerate(sentences.partition(parts, 3))
    )
    # With only dev cut, the user's whole train split counts once the thresholds are chosen.
    info = CorpusInfo(kind="user", cut=sorted(SPLITS[p] for p in cut), dev_from_train=cut == [DEV])
    corpus = Corpus(encoder.words, names, train, dev, test, tokenizer, info)
    _note_thin_classes(corpus, name, notes)
    if (pc.mean(pc.match_substring_regex(corpus.words, _UNSEGMENTED)).as_py() or 0) > 0.3:
        notes.say(
            name,
            "its script puts no spaces between words, so whole phrases count as words and few "
            "pivots can be found; segment the text into words first",
        )
    return LoadedCorpus(corpus, notes.messages(), name, tally.readings, parts, tables)


def _check_sizes(sizes: np.ndarray, cut: list[int], names: list[str], places: list[str]) -> None:
    for size, name, place in zip(sizes, names, places, strict=True):
        if size <= len(cut):
            raise InputError(
                f"{place}: the class {quoted(name)} has {plural(int(size), 'training row')}, and "
                f"needs at least {len(cut) + 1}. Correct the label if it is a slip, add examples, "
                f"or keep only some of {listing(names)} with --classes."
            )


def _cut(
    sentences: Sentences, labels: np.ndarray, parts: np.ndarray, cut: list[int], seed: int
) -> list[int]:
    pool = parts == TRAIN
    parts[pool], scattered = cut_splits(sentences.hashes()[pool], labels[pool], cut, seed)
    return scattered


def _note_thin_classes(corpus: Corpus, name: str, notes: Notes) -> None:
    for split, part in corpus.splits.items():
        counts = np.bincount(part.labels, minlength=len(corpus.classes))
        sizes = dict(zip(corpus.classes, counts, strict=True))
        absent = [label for label, size in sizes.items() if not size]
        thin = [label for label, size in sizes.items() if size < FEW_EXAMPLES]
        if len(part) and absent:
            notes.say(name, f"the {split} split has no rows of {listing(absent)}")
        elif split == "train" and thin:
            notes.say(
                name,
                f"fewer than {FEW_EXAMPLES} training rows of {listing(thin)}; every class weighs "
                "the same, so those few rows sway all results (--classes leaves a class out)",
            )
