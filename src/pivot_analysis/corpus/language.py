"""The word lists of this package, the script of a text, and whether texts are English."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import cache
from pathlib import Path

from pivot_analysis.corpus.tokenize import normalize

NOUN_CAPITALS = 0.15
"""Outside English, with more of the words capitalised than this, capitals mark nouns, not names."""
_SAMPLE = 500
_FOREIGN_TEXTS = 0.1
_FUNCTION_WORDS = 0.2
"""Their share is 0.4 to 0.6 of English words, and under 0.15 in other languages."""
_ENOUGH_WORDS = 8


@cache
def shipped_list(name: str) -> frozenset[str]:
    """One of the word lists in this package."""
    lines = (Path(__file__).parent / "lists" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_topic_word(word: str) -> bool:
    """Whether a normalised word can name a topic, which function words and marks cannot."""
    return word[0].isalpha() and "'" not in word and word not in shipped_list("function")


def script_of(text: str) -> str:
    """Unicode's name for the script of most of a text's letters, such as `LATIN` or `CJK`."""
    scripts = Counter(
        unicodedata.name(letter, "?").split()[0] for letter in filter(str.isalpha, text[:200])
    )
    return max(sorted(scripts), key=scripts.__getitem__, default="")


def is_english(texts: Collection[str]) -> bool:
    """False if the texts have few English function words, or a tenth are clearly not English."""
    distinct, function = sorted(set(texts)), shipped_list("function")
    sample = normalize(distinct[:: len(distinct) // _SAMPLE + 1])
    rows = [[word for word in text.split() if word[0].isalpha()] for text in sample]
    known = [sum(len(word) > 1 and word in function for word in row) for row in rows]
    foreign = sum(
        script_of(text) not in ("", "LATIN") or (len(row) >= _ENOUGH_WORDS and not count)
        for text, row, count in zip(sample, rows, known, strict=True)
    )
    words = sum(map(len, rows))
    is_sparse = words >= _ENOUGH_WORDS and sum(known) < _FUNCTION_WORDS * words
    return not is_sparse and foreign <= _FOREIGN_TEXTS * len(sample)
