"""Loading the files that the options name. The scorers get only what this returns."""

import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Self

import numpy as np

from pivot_analysis.corpus.language import is_english, shipped_list
from pivot_analysis.corpus.tokenize import tokenize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.aggregate.fitting import AggregateFit
from pivot_analysis.evaluation.identity import scaling_of
from pivot_analysis.evaluation.options import ScorerOptions, WordSource
from pivot_analysis.evaluation.recipe import Recipe
from pivot_analysis.evaluation.scorers.hub import file_digest
from pivot_analysis.evaluation.scorers.vectors import VectorFile
from pivot_analysis.inputs.lines import Source, read_lines
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.inputs.options import FileOptions
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.storage import StrPath

BUILT_IN_LISTS = ("sentiment", "archaic")
MAX_WORDS = 500_000  # the files list common words first
_MAX_LINE = 1 << 20


@dataclass(frozen=True)
class Resources:
    """What an evaluation uses besides the corpus, the systems and pretrained models."""

    options: ScorerOptions
    declared: Recipe
    recipe: Recipe
    """`declared`, with the user's models in it."""
    style_words: frozenset[str]
    protected: frozenset[str]
    vectors: VectorFile | None
    lexicon: Lexicon | None
    fit: AggregateFit | None
    scaling: str
    readings: Sequence[Reading] = ()
    by_language: bool = False
    """Whether `for_texts` has changed the recipe."""

    def for_texts(self, texts: Collection[str]) -> Self:
        """With the recipe that can read `texts`, unless the options name one."""
        if self.options.scorers is not None or is_english(texts):
            return self
        options = replace(self.options, scorers="multilingual")
        declared, recipe = options.recipes()
        return replace(self, options=options, declared=declared, recipe=recipe, by_language=True)


def load_resources(
    options: ScorerOptions, lexicon: StrPath | None = None, fit: StrPath | None = None
) -> Resources:
    """Read the user's files. If the options name no scorers, the fit does."""
    path = None if options.vectors is None else Path(options.vectors)
    stored = None if fit is None else AggregateFit.load(fit)
    options = options.for_stored(stored.recipe) if stored else options
    loaded = Resources(
        options,
        *options.recipes(),
        style_words=load_words(options.style_words),
        protected=load_words(options.protected),
        vectors=None if path is None else VectorFile(read_vectors(path), file_digest(path)),
        lexicon=None if lexicon is None else Lexicon.load(lexicon),
        fit=stored,
        scaling=scaling_of(stored.recipe if stored else {}),
    )
    files = (
        (options.scorers, "recipe", 1),
        (options.style_words, "style words", len(loaded.style_words)),
        (options.protected, "protected words", len(loaded.protected)),
        (path, "word vectors", len(loaded.vectors.vectors) if loaded.vectors else 0),
        (lexicon, "lexicon", len(loaded.lexicon.table) if loaded.lexicon else 0),
        (fit, "fit", 1),
    )
    readings = [
        Reading(os.fspath(file), kind, None, None, {}, rows, None)
        for file, kind, rows in files
        if isinstance(file, str | os.PathLike) and Path(file).is_file()
    ]
    return replace(loaded, readings=readings)


def load_words(source: WordSource) -> frozenset[str]:
    """Normalised words from a built-in list, a file or a collection.

    A file has an entry a line. Comments start with `#` and a space, or with `;`. Whatever follows
    a tab, such as a weight, is ignored, and so are numbers and punctuation beside a word.
    """
    if not isinstance(source, str | os.PathLike):
        return _tokens(() if source is None else source)
    if source in BUILT_IN_LISTS and not Path(source).is_file():
        return shipped_list(str(source))
    if not Path(source).exists():
        raise InputError(
            f"The word list {os.fspath(source)} does not exist. Give a file with a word on each "
            f"line, or a built-in list: {', '.join(BUILT_IN_LISTS)}."
        )
    lines = [line.strip() for line in read_lines(source)]
    words = _tokens(line.split("\t")[0] for line in lines if not re.match(r"#(\s|$)|;", line))
    if not words:
        raise InputError(f"The word list {os.fspath(source)} holds no words.")
    return words


def _tokens(entries: Iterable[str]) -> frozenset[str]:
    words: set[str] = set()
    for entry in entries:
        tokens = tokenize(str(entry))
        words.update([token for token in tokens if re.search(r"[^\W\d]", token)] or tokens)
    return frozenset(words)


def read_vectors(path: Path) -> dict[str, np.ndarray]:
    """GloVe or word2vec vectors by lower-cased word. The first casing, the commonest, is kept."""
    vectors: dict[str, np.ndarray] = {}
    source = Source(path, FileOptions())
    with source.explained():
        try:
            for word, vector in itertools.islice(_entries(source.stream), MAX_WORDS):
                if not np.isfinite(vector).all():
                    raise ValueError(f"the vector of {word!r} is not finite")
                vectors.setdefault(word.lower(), vector)
            if not vectors:
                raise ValueError("it holds no vectors")
        except ValueError as error:
            raise InputError(
                f"{path} cannot be read as GloVe or word2vec vectors: {error}."
            ) from error
    return vectors


def _entries(file: IO[bytes]) -> Iterator[tuple[str, np.ndarray]]:
    lines = iter(lambda: file.readline(_MAX_LINE), b"")
    first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
    header = first.split()
    if len(header) != 2 or not all(field.isdigit() for field in header):
        return _text_entries(itertools.chain([first], lines), len(header) - 1, 1)
    count, width = map(int, header)
    start, sample = file.tell(), next(lines, b"")
    file.seek(start)
    try:
        next(_text_entries(iter([sample]), width, 2), None)
    except ValueError:
        return _binary_entries(file, count, width)
    return _text_entries(lines, width, 2)


def _text_entries(
    lines: Iterator[bytes], width: int, first_line: int
) -> Iterator[tuple[str, np.ndarray]]:
    for number, line in enumerate(lines, first_line):
        if not line.strip():
            continue
        word, *fields = line.rsplit(None, max(width, 0))  # some GloVe words hold spaces
        try:
            vector = np.array([float(field) for field in fields], dtype=np.float32)
        except ValueError:
            vector = np.zeros(0, dtype=np.float32)
        if width < 1 or len(vector) != width:
            raise ValueError(f"line {number} is not a word followed by the usual count of numbers")
        yield word.decode("utf-8", "replace"), vector


def _binary_entries(file: IO[bytes], count: int, width: int) -> Iterator[tuple[str, np.ndarray]]:
    for number in range(1, count + 1):
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b"") and len(word) < _MAX_LINE:
            word += byte
        data = file.read(min(4 * width, _MAX_LINE))
        if len(data) != 4 * width:
            raise ValueError(f"it ends at word {number} of {count}")
        yield word.strip().decode("utf-8", "replace"), np.frombuffer(data, dtype="<f4")
