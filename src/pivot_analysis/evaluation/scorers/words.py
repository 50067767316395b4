"""Lists of style words and of protected words, and masking with them."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pivot_analysis.corpus.tokenize import tokenize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.settings import WordSource
from pivot_analysis.inputs.lines import read_lines
from pivot_analysis.inputs.source import Source

MASK = "_"
BUILT_IN = ("sentiment", "archaic")
_LISTS = Path(__file__).parent / "lists"


def shipped_list(name: str) -> frozenset[str]:
    """One of the lists in this package."""
    lines = (_LISTS / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def load_words(source: WordSource) -> frozenset[str]:
    """Normalised words from a built-in list, a file or a collection.

    A file has an entry a line. Comments start with `#` and a space, or with `;`. Whatever follows
    a tab, such as a weight, is ignored, and so are numbers and punctuation beside a word.
    """
    if source is None:
        return frozenset()
    if not isinstance(source, str | os.PathLike):
        return _tokens(source)
    if source in BUILT_IN and not Path(source).is_file():
        return shipped_list(str(source))
    if not Path(source).exists():
        raise InputError(
            f"The word list {os.fspath(source)} does not exist. Give a file with a word on each "
            f"line, or a built-in list: {', '.join(BUILT_IN)}."
        )
    lines = [line.strip() for line in read_lines(Source(source))]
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


def masked(texts: Sequence[str], words: Collection[str]) -> list[str]:
    """Normalised texts with each of `words` replaced by one placeholder."""
    return [" ".join(MASK if word in words else word for word in text.split()) for text in texts]
