"""Faults of a corpus that sway its results: duplicates, overlap, give-away tokens, thin classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.sentences import is_among
from pivot_analysis.messages import listing

# A give-away token occurs in this share of one class's sentences, with this precision.
GIVE_AWAY_COVERAGE = 0.5
GIVE_AWAY_PRECISION = 0.99
GIVE_AWAY_MIN_SENTENCES = 10
# Narrow classes, such as intents, have keywords by nature. Among more classes than this, a token
# gives its class away only if most classes have one in this share of their sentences, as a tag is.
MANY_CLASSES, TAG_COVERAGE = 8, 0.99
FEW_EXAMPLES = 30
_UNSEGMENTED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{12}"


@dataclass
class Health:
    """Counts of sentences, which are equal when their tokens are."""

    sizes: dict[str, int]
    duplicates: dict[str, int]
    """For each split, the rows that repeat an earlier row of it."""
    overlap: dict[str, int]
    """`dev_in_train`, `test_in_train` and `test_in_dev`: rows whose sentence is also there."""
    conflicting: int
    """Distinct sentences that occur under more than one label."""
    unseen: dict[str, np.ndarray]
    """Masks of the dev rows that are not in train, and the test rows in neither train nor dev."""

    def summary(self) -> dict[str, Any]:
        """The counts alone."""
        unseen = {split: int(mask.sum()) for split, mask in self.unseen.items()}
        return {**vars(self), "unseen": unseen}


def _distinct(hashes: np.ndarray) -> np.ndarray:
    """The distinct values, sorted. Sorting is several times faster than `np.unique`'s table."""
    hashes = np.sort(hashes)
    return hashes[np.concatenate([[True], hashes[1:] != hashes[:-1]])[: len(hashes)]]


def check_health(corpus: Corpus) -> Health:
    """Count duplicates, overlap between splits, and sentences under several labels."""
    splits = corpus.splits
    hashes = {name: split.hashes for name, split in splits.items()}
    by_class = [
        _distinct(np.concatenate([hashes[name][splits[name].labels == label] for name in splits]))
        for label in range(len(corpus.classes))
    ]
    pooled = np.concatenate(by_class)
    del by_class
    pooled.sort()
    conflicting = len(_distinct(pooled[1:][pooled[1:] == pooled[:-1]]))
    del pooled
    distinct = {name: _distinct(values) for name, values in hashes.items()}
    shared = {f"{b}_in_{a}": is_among(hashes[b], distinct[a]) for a, b in combinations(splits, 2)}
    return Health(
        sizes={name: len(split) for name, split in splits.items()},
        duplicates={name: len(hashes[name]) - len(distinct[name]) for name in splits},
        overlap={name: int(mask.sum()) for name, mask in shared.items()},
        conflicting=conflicting,
        unseen={
            "dev": ~shared["dev_in_train"],
            "test": ~(shared["test_in_train"] | shared["test_in_dev"]),
        },
    )


def give_away_tokens(
    corpus: Corpus, observed: np.ndarray, sizes: np.ndarray
) -> list[dict[str, Any]]:
    """Tokens that occur in most sentences of one class and almost none of the others.

    `observed` counts sentences, as words by classes, and `sizes` the sentences of each class.
    Each token comes with its `word`, `class`, `coverage` and `precision`.
    """
    coverage = observed / np.maximum(sizes, 1)
    common = (coverage >= GIVE_AWAY_COVERAGE) & (observed >= GIVE_AWAY_MIN_SENTENCES)
    found = [
        {
            "word": corpus.words[x].as_py(),
            "class": corpus.classes[y],
            "coverage": float(coverage[x, y]),
            "precision": precision,
        }
        for x, y in zip(*np.nonzero(common), strict=True)
        if (precision := float(coverage[x, y] / coverage[x].sum())) >= GIVE_AWAY_PRECISION
    ]
    found.sort(key=lambda token: (-token["coverage"], token["word"]))
    if len(sizes) <= MANY_CLASSES:
        return found
    tags = [token for token in found if token["coverage"] >= TAG_COVERAGE]
    return tags if len({token["class"] for token in tags}) > len(sizes) / 2 else []


def size_warnings(corpus: Corpus) -> Iterator[str]:
    """Warn of classes with few rows, and of words that are whole phrases."""
    for split, part in corpus.splits.items():
        counts = np.bincount(part.labels, minlength=len(corpus.classes))
        sizes = dict(zip(corpus.classes, counts, strict=True))
        absent = [label for label, size in sizes.items() if not size]
        thin = [label for label, size in sizes.items() if size < FEW_EXAMPLES]
        if len(part) and absent:
            yield f"the {split} split has no rows of {listing(absent)}, so it measures the others"
        elif split == "train" and thin:
            yield (
                f"fewer than {FEW_EXAMPLES} training rows of {listing(thin)}; every class weighs "
                "the same, so those few rows sway all results (--classes leaves a class out)"
            )
    if is_unsegmented(corpus):
        yield "its script puts no spaces between words; segment the text into words first"


def is_unsegmented(corpus: Corpus) -> bool:
    """Whether many of its words are whole phrases of a script without spaces."""
    return (pc.mean(pc.match_substring_regex(corpus.words, _UNSEGMENTED)).as_py() or 0) > 0.3
