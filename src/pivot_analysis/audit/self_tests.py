"""An instrument is tried on the run's own sources before its numbers are shown.

Each test returns the reason to withhold them, which says what to do, or None. It takes evidence to
withhold: too few sources decide nothing.
"""

from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import Texts, string_array
from pivot_analysis.stats import MISSING, Estimate, balanced_accuracy, wilson_interval

MIN_WORDS = 20
#: Against held-out text, the corpus must know this share of the sources' words. Text of another
#: domain has over half, and another language in the same alphabet up to a third.
KNOWN_WORDS = 0.45
#: Sources below that are still in its language if they use its commonest words this much.
COMMONEST_WORDS, FAMILIAR = 10, 0.25
#: A source is unread below this share of known words, and this share of the sources may be.
UNREAD_BELOW, UNREAD_SOURCES = 0.15, 0.1


class Vocabulary(NamedTuple):
    """How much of the distinct sources a corpus can read."""

    words: np.ndarray
    known: np.ndarray
    """For each source, how many of its words the training data has."""
    usual: float
    """The share of held-out words that it has, by leaving one out."""
    familiar: float
    """How much of the rates of its commonest words the sources reach."""

    @classmethod
    def of(cls, corpus: Corpus, sources: Texts) -> Self:
        """Count the words of `sources`. Punctuation and numbers are no words."""
        encoder = corpus.encoder()
        encoded = encoder.encode(pc.unique(string_array(sources)))
        is_word = pc.match_substring_regex(encoder.words, r"\pL").to_numpy(False)
        counts = np.zeros(len(is_word), np.int64)
        for _, chunk in corpus.train.sentences.chunks():
            counts += np.bincount(chunk.ids, minlength=len(is_word)) * is_word
        words, known = (encoded.keep_tokens(k[encoded.ids]).lengths for k in (is_word, counts > 0))
        top, total = np.argsort(-counts)[:COMMONEST_WORDS], max(counts.sum(), 1)
        rates = np.bincount(encoded.ids, minlength=len(counts))[top] / max(words.sum(), 1)
        familiar = np.minimum(rates * total, counts[top]).sum() / max(counts[top].sum(), 1)
        return cls(words, known, counts[counts > 1].sum() / total, familiar)


def vocabulary_fault(vocabulary: Vocabulary) -> str | None:
    """Why nothing that was learnt from the corpus can read the sources."""
    words, known, usual, familiar = vocabulary
    if words.sum() < MIN_WORDS:
        return None
    share, unread = known.sum() / words.sum(), np.sum(known < UNREAD_BELOW * usual * words)
    least_unread = wilson_interval(unread, np.asarray(len(words)))[0]
    if (share >= KNOWN_WORDS * usual or familiar >= FAMILIAR) and least_unread <= UNREAD_SOURCES:
        return None
    return (
        f"the training data knows {share:.0%} of the sources' words, against {usual:.0%} of its "
        f"own held-out text, and can hardly read {unread:,} of the {len(words):,} sources. Give "
        "--train text of the sources' language and script."
    )


def target_fault(chosen: np.ndarray, targets: np.ndarray) -> str | None:
    """Why the stated targets cannot be right, given the class `chosen` for each distinct source.

    Sources of neither class may lean to one. They cannot lean to whichever is their target.
    """
    stated = targets >= 0
    hits, n_targets = chosen[stated] == targets[stated], len(np.unique(targets[stated]))
    if not len(hits):
        return None
    nearly_all = hits.mean() > 0.85 and wilson_interval(hits.sum(), np.asarray(len(hits)))[0] > 0.7
    lean = balanced_accuracy(targets[stated], chosen[stated])
    if not nearly_all and lean.low <= 1 / n_targets + 0.05:
        return None
    return (
        f"{hits.mean():.0%} of the sources already look like their target class, so the targets "
        "may be swapped or may be the sources' classes. Check them, and --labels."
    )


def judge_fault(
    accuracy: Estimate = MISSING,
    n_classes: int = 2,
    *,
    vocabulary: Vocabulary | None = None,
    chosen: np.ndarray | None = None,
    targets: np.ndarray | None = None,
) -> str | None:
    """Why a judge's verdicts on these sources mean nothing. Each kind of evidence is optional.

    Args:
        accuracy: Its balanced accuracy on held-out text.
        n_classes: How many classes it tells apart.
        vocabulary: How much of the sources its corpus can read.
        chosen: The position of the class that it gives each distinct source.
        targets: The position of each one's stated target, or -1.
    """
    chance = 1 / n_classes
    if accuracy.low <= chance and accuracy.high < (1 + chance) / 2:
        return (
            f"the judge is right on {accuracy.value:.0%} of held-out sentences ({accuracy.low:.0%} "
            f"to {accuracy.high:.0%}), which does not beat chance. Check the labels, or give more "
            "training data."
        )
    if vocabulary is not None and (fault := vocabulary_fault(vocabulary)):
        return fault
    return None if chosen is None or targets is None else target_fault(chosen, targets)
