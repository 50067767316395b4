"""What a reader should know of a system's pairs, although their numbers are right."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import join_words
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import plural, quoted

MIN_PAIRS = 5
#: Pairs look unrelated below this word overlap, on a scale from shuffled pairs (0) to copies (1).
UNRELATED_BELOW = 0.05
COLLAPSED = "the outputs have collapsed"
COLLAPSED_BELOW = 0.5
COMMONEST_OUTPUT_SHARE = 0.2
NOTABLE_SHARE = 0.01
CHECKED_PAIRS = 2000


def check_system(corpus: Corpus, system: System) -> list[str]:
    """The warnings from reading a system, and those of `check_pairs`."""
    pairs = Pairs.encode(corpus, system.pairs, system.tokenized)
    seen = 0 if system.rewrites_test else int(in_training_data(corpus, pairs).sum())
    return [*system.warnings, *(f"{system.name}: {note}" for note in check_pairs(pairs, seen))]


def in_training_data(corpus: Corpus, pairs: Pairs) -> np.ndarray:
    """For each source, whether it is in train, or in a split that was cut from train."""
    names = {"train", *corpus.info.cut, *["dev"] * corpus.info.dev_from_train}
    hashes = pd.Index(pairs.source.hashes())
    return np.any([hashes.isin(corpus.splits[name].hashes) for name in names], axis=0)


def check_pairs(pairs: Pairs, seen: int) -> Iterator[str]:
    """Warn of copied, collapsed and unrelated outputs, and of sources `seen` in training."""
    filled = np.flatnonzero(pairs.output.lengths > 0)
    if len(filled) >= MIN_PAIRS:
        if (copies := np.mean((pairs.source.hashes() == pairs.output.hashes())[filled])) > 0.5:
            yield (
                f"{copies:.0%} of the outputs are copies of their source, which alone makes them "
                "look faithful."
            )
        if evidence := collapse(pairs):
            yield f"{COLLAPSED}: {evidence}."
        rows = pairs.first_rows(CHECKED_PAIRS)
        rows = rows[np.unique(pairs.source_keys[rows], return_index=True)[1]]
        yield from _unrelated(pairs.take(rows[pairs.output.lengths[rows] > 0]))
    if seen > NOTABLE_SHARE * len(pairs):
        yield (
            f"{seen:,} of {len(pairs):,} sources are in the training data. A system trained on "
            "that data has seen its test set."
        )


def collapse(pairs: Pairs) -> str:
    """The evidence that many sources share their outputs, if they do. Empty ones do not count."""
    filled = np.flatnonzero(pairs.output.lengths > 0)
    # A repeated source may repeat its output.
    rows = filled[np.unique(pairs.source.hashes()[filled], return_index=True)[1]]
    if len(rows) < MIN_PAIRS:
        return ""
    outputs = pairs.output.take(rows)
    _, first, counts = np.unique(outputs.hashes(), return_index=True, return_counts=True)
    are_few = len(counts) < COLLAPSED_BELOW * len(rows)
    one_leads = counts.max() > max(3, COMMONEST_OUTPUT_SHARE * len(rows))
    if not (are_few or one_leads):
        return ""
    commonest = join_words(pairs.words, outputs.take([first[counts.argmax()]]))
    return (
        f"{len(rows):,} distinct sources{' with an output' * (len(filled) < len(pairs))} give "
        f"{plural(len(counts), 'distinct output')}, and {counts.max():,} of them give "
        f"{quoted(commonest[0].as_py(), 60)}"
    )


def _unrelated(pairs: Pairs) -> Iterator[str]:
    """Compare each output's word overlap with its own source and with another one."""
    if len(pairs) < MIN_PAIRS:
        return
    outputs, rows = pairs.output.bag(len(pairs.words)), np.arange(len(pairs))

    def overlap(source_rows: np.ndarray) -> float:
        sources = pairs.source.take(source_rows).bag(len(pairs.words))
        shared = sources.multiply(outputs).sum(axis=1)
        return np.mean(shared / (np.diff(sources.indptr) + np.diff(outputs.indptr) - shared))

    own, unrelated = overlap(rows), overlap(np.roll(rows, len(rows) // 2))
    if own - unrelated < UNRELATED_BELOW * (1 - unrelated):
        yield (
            f"the pairs look unrelated: an output shares {own:.0%} of its words with its source, "
            f"and {unrelated:.0%} with a random one. Check that these are its sources."
        )
