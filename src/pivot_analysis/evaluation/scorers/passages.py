"""Long texts as passages, so that a model reads the end of a text as closely as its start."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import regex
from scipy import sparse

PASSAGE_WORDS = 64
"""A text of up to twice as many words is read whole."""
_BLOCK = 256
_MOVE_COST = 0.05
_SENTENCE_END = regex.compile(r"(?<=\p{Sentence_Terminal} )(?!\p{P})")
_BREAKS = (regex.compile(r"(?<=\p{Sentence_Terminal}\s?)|\n"), regex.compile(r"\s"))

Texts = Sequence[str]


def halves(text: str) -> tuple[str, str]:
    """A text cut near its middle: after a sentence if one ends there, or else between words."""
    middle = len(text) // 2
    for pattern in _BREAKS:
        cuts = [found.start() for found in pattern.finditer(text, middle // 2, middle * 3 // 2)]
        if cuts:
            middle = min(cuts, key=lambda cut: abs(cut - len(text) // 2))
            break
    return text[:middle].strip(), text[middle:].strip()


def passages(text: str) -> list[str]:
    """A normalised text in pieces of whole sentences and of about equal length."""
    return [" ".join(group) for group in _grouped(_sentences(text))] if _is_long(text) else [text]


def mean_vectors(embed: Callable[[Texts], np.ndarray], texts: Texts) -> np.ndarray:
    """Each normalised text's unit vector. That of a long one is the mean of its passages'."""
    parts = [passages(text) for text in texts]
    pieces = [piece for each in parts for piece in each]
    if len(pieces) == len(texts):
        return embed(pieces)
    weighted = embed(pieces) * np.array([[len(piece) + 1] for piece in pieces], np.float32)
    sums = np.add.reduceat(weighted, np.cumsum([0, *map(len, parts[:-1])]))
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-12)


def by_passage(
    compare: Callable[[Texts, Texts], np.ndarray], sources: Texts, outputs: Texts
) -> np.ndarray:
    """`compare` of each normalised pair. For a long one, its mean over matching passages.

    A copied passage gets 1 and a lost one 0, and each weighs as the words of both its sides.
    """
    rows = [
        (row, *match)
        for row, pair in enumerate(zip(sources, outputs, strict=True))
        for match in _matches(*pair)
    ]
    owners, left, right, weights = (np.array(column, object) for column in zip(*rows, strict=True))
    values = (right != "").astype(float)
    edited = (left != right) & (right != "")
    if edited.any():
        values[edited] = compare(list(left[edited]), list(right[edited]))
    owners, weights = owners.astype(int), weights.astype(float)
    return np.bincount(owners, values * weights) / np.bincount(owners, weights)


def _matches(source: str, output: str) -> Iterator[tuple[str, str, float]]:
    """Each passage of the source, the output's sentences that are nearest to it, and a weight."""
    if not (source and output and (_is_long(source) or _is_long(output))):
        yield source, output, 1
        return
    old, new = _sentences(source), _sentences(output)
    groups = _grouped(old)
    homes = np.repeat(np.arange(len(groups)), [*map(len, groups)])[_nearest(old, new)]
    for number, group in enumerate(groups):
        passage = " ".join(group)
        pieces = passages(" ".join(new[row] for row in np.flatnonzero(homes == number)))
        for piece in pieces:
            yield passage, piece, len(passage.split()) / len(pieces) + len(piece.split())


def _nearest(old: Texts, new: Texts) -> np.ndarray:
    """For each new sentence the old one with most rare words in common, or else in its place."""
    bags = [set(sentence.split()) for sentence in (*old, *new)]
    holding = Counter(word for bag in bags for word in bag)
    column = {word: number for number, word in enumerate(sorted(holding))}
    columns = np.array([number for bag in bags for number in sorted(column[word] for word in bag)])
    rarity = np.log1p(len(bags) / np.bincount(columns))
    table = sparse.csr_array((rarity[columns], columns, np.cumsum([0, *map(len, bags)])))
    table = sparse.diags_array(table.power(2).sum(axis=1) ** -0.5) @ table
    before, after = table[: len(old)].T.tocsr(), table[len(old) :]
    old_places, new_places = np.linspace(0, 1, len(old)), np.linspace(0, 1, len(new))
    nearest = []
    for start in range(0, len(new), _BLOCK):
        rows = slice(start, start + _BLOCK)
        moved = np.abs(new_places[rows, None] - old_places)
        nearest.append(((after[rows] @ before).toarray() - _MOVE_COST * moved).argmax(axis=1))
    return np.concatenate(nearest)


def _is_long(text: str) -> bool:
    return text.count(" ") >= 2 * PASSAGE_WORDS


def _sentences(text: str) -> list[str]:
    """The sentences of a normalised text. One that is longer than a passage is cut evenly."""
    found: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        words = np.array(sentence.split(), object)
        found += map(" ".join, np.array_split(words, max(-(-len(words) // PASSAGE_WORDS), 1)))
    return [sentence for sentence in found if sentence]


def _grouped(sentences: Texts) -> list[list[str]]:
    """Runs of sentences with about `PASSAGE_WORDS` words each."""
    sizes = np.array([sentence.count(" ") + 1 for sentence in sentences])
    count = -(-sizes.sum() // PASSAGE_WORDS)
    numbers = (count * (sizes.cumsum() - sizes / 2) / sizes.sum()).astype(int)
    groups: dict[int, list[str]] = {}
    for number, sentence in zip(numbers, sentences, strict=True):
        groups.setdefault(number, []).append(sentence)
    return list(groups.values())
