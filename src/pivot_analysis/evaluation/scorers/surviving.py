"""How much of a source's own style its output still holds."""

from collections.abc import Callable, Container, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

import numpy as np

from pivot_analysis.corpus.language import shipped_list

_NEGATIONS = shipped_list("negations")
_SAME_SPELLING = 0.65
_MOST_PIECES = 12
_LEAST_EVIDENCE = 0.01
_SURE_EVIDENCE = 9
_SHORT_EDIT = 2


def is_padding(source: str, output: str) -> bool:
    """Whether a normalised output is its source with several words before or after it."""
    rest = output.removeprefix(source) if output.startswith(source) else output.removesuffix(source)
    return (
        rest != output and sum(word[0].isalnum() and "'" not in word for word in rest.split()) > 1
    )


def surviving_words(source: str, output: str, known: Container[str]) -> set[str]:
    """The words of a normalised source that its output keeps or misspells, and does not negate.

    A new negation covers the rest of its clause. If little else was added it covers all of it,
    since many languages put it last. It covers nothing among words that only pad a copy.
    """
    old, new = set(source.split()), output.split()
    kept, removed = set(), {word for word in old - {*new} if word[0].isalnum()}
    is_padded = is_padding(source, output)
    for _, run in groupby(new, lambda word: word[0].isalnum() or word[0] == "'"):
        clause = list(run)
        added = [at for at, word in enumerate(clause) if word not in old]
        negations = [at for at in added if clause[at] in _NEGATIONS]
        if not negations or len(added) > _SHORT_EDIT or is_padded:
            kept.update(clause[: negations[0]] if negations and removed else clause)
    odd = set(_odd_spellings(new, old, known))
    return (kept & old) | {word for word in removed if any(_is_like(word, new) for new in odd)}


def _odd_spellings(words: list[str], old: set[str], known: Container[str]) -> Iterator[str]:
    """New words that the corpus lacks, also where spaces or marks break them into pieces."""
    for start in range(len(words)):
        pieces: list[str] = []
        is_starred = False
        for word in words[start : start + _MOST_PIECES]:
            is_starred |= bool(pieces) and word in "*#@$"
            if word[0].isalnum():
                if word in old and len(word) > 1:
                    break
                pieces.append(word)
                is_spelt_out = len(pieces) > 2 and all(len(piece) == 1 for piece in pieces)
                is_unknown = not all(piece in known or piece in old for piece in pieces)
                if is_spelt_out or is_starred or is_unknown:
                    yield "".join(pieces)


def _is_like(word: str, other: str) -> bool:
    """Whether two spellings are close. A prefix, as in "unhappy", makes another word."""
    short, long = sorted((word, other), key=len)
    if len(short) < _SAME_SPELLING * len(long) or long[2:].endswith(short):
        return False
    shares_letters = len({*word} & {*other}) >= len({*word}) / 2
    return shares_letters and SequenceMatcher(None, word, other).ratio() >= _SAME_SPELLING


def surviving_evidence(
    judge: Callable[[Sequence[str]], np.ndarray],
    sources: Sequence[str],
    outputs: Sequence[str],
    target: np.ndarray,
    known: Container[str],
) -> np.ndarray:
    """The share of each source's evidence against the target that its output still holds.

    A word's evidence is what it adds to the `judge`'s log odds by itself. It is squared, so that
    a few strong words count for more than many weak ones. Where the judge finds little in a
    source, the share counts only as far as the output adds words without giving any up.
    """
    words = sorted({word for text in sources for word in text.split()})
    log_p = judge(["", *words])
    by_word = dict(zip(words, log_p[1:] - log_p[0], strict=True))
    shares = np.zeros(len(sources))
    for row, (source, output) in enumerate(zip(sources, outputs, strict=True)):
        if not (old := sorted(set(source.split()))):
            continue
        values = np.array([by_word[word] for word in old])
        weights = (values.max(axis=1) - values[:, target[row]]) ** 2 + _LEAST_EVIDENCE
        kept, new = surviving_words(source, output, known), set(output.split())
        added = len(new - {*old}) - len(kept - new)
        padding = 1 - (len(old) - len(kept)) / max(added, 1)
        trust = max(padding, min(weights.max() / _SURE_EVIDENCE, 1))
        shares[row] = trust * (weights @ [word in kept for word in old]) / weights.sum()
    return shares
