"""Word lists, masks, and how many of a source's names, numbers and topic words survive."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import pandas as pd
import regex

from pivot_analysis.corpus.language import NOUN_CAPITALS, is_english, is_topic_word, shipped_list
from pivot_analysis.corpus.tokenize import tokenize

MASK = "_"
KINDS = ("names", "numbers", "topic_words")
_WORD_OR_STOP = regex.compile(r"\p{L}[\p{L}\p{M}-]*|[.!?:\"“]")
_CAPITALISED_SHARE = 0.8
_LONGEST_ACRONYM = 3


def masked(texts: Sequence[str], words: Collection[str]) -> list[str]:
    """Normalised texts with each of `words` replaced by one placeholder."""
    return [" ".join(MASK if word in words else word for word in text.split()) for text in texts]


def find_names(texts: Collection[str]) -> frozenset[str]:
    """The words that are nearly always capitalised inside a sentence, in normalised spelling.

    Lower-cased text has none, and its names count as topic words. Nor has a language that
    capitalises its nouns.
    """
    seen: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for text in (text for text in texts if not text.islower()):
        tokens = _WORD_OR_STOP.findall(text)
        inner = [b for a, b in pairwise(tokens) if a[0].isalpha() and b[0].isalpha()]
        if len(inner) >= 3 and sum(word[0].isupper() for word in inner) > 0.6 * len(inner):
            continue  # A headline, or shouting.
        for word in inner:
            seen[word.lower()] += 1
            is_emphasis = word.isupper() and len(word) > _LONGEST_ACRONYM
            capitalised[word.lower()] += word[0].isupper() and len(word) > 1 and not is_emphasis
    if capitalised.total() > NOUN_CAPITALS * seen.total() and not is_english(texts):
        return frozenset()
    names = (word for word in seen if capitalised[word] >= _CAPITALISED_SHARE * seen[word])
    ordinary = shipped_list("function") | shipped_list("sentiment") | shipped_list("archaic")
    return frozenset(token for name in names for token in tokenize(name)) - ordinary


def count_retained(
    sources: Sequence[str],
    outputs: Sequence[str],
    names: Collection[str],
    uncounted: Collection[str],
    protected: Collection[str],
) -> pd.DataFrame:
    """For each normalised pair and each of `KINDS`: the source's `<kind>`, and `<kind>_kept`.

    Topic words are the `protected` ones, and all that are neither function words nor `uncounted`.
    """
    numbers = shipped_list("numbers")

    def kind_of(word: str) -> str | None:
        if word in names:
            return "names"
        if word in numbers or regex.search(r"\d", word):
            return "numbers"
        is_topic = is_topic_word(word) and word not in uncounted
        return "topic_words" if is_topic or word in protected else None

    kinds = {word: kind_of(word) for word in {word for text in sources for word in text.split()}}
    columns = [f"{kind}{suffix}" for kind in KINDS for suffix in ("", "_kept")]
    rows = []
    for source, output in zip(sources, outputs, strict=True):
        row, kept = dict.fromkeys(columns, 0), set(output.split())
        for word in set(source.split()):
            if kind := kinds[word]:
                row[kind] += 1
                row[f"{kind}_kept"] += word in kept
        rows.append(row)
    return pd.DataFrame(rows, columns=columns)
