"""Signs that a system's numbers describe a mistake in the files and not the system."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import regex

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import join_words
from pivot_analysis.inputs.pairs import System
from pivot_analysis.messages import listing, plural, quoted
from pivot_analysis.pivots.algorithms import count_votes
from pivot_analysis.pivots.lexicon import Lexicon

MIN_PAIRS = 5
#: Pairs look unrelated below this word overlap, on a scale from shuffled pairs (0) to copies (1).
UNRELATED_BELOW = 0.05
COLLAPSED_BELOW = 0.5
COMMONEST_OUTPUT_SHARE = 0.2
NOTABLE_SHARE = 0.01
CHECKED_PAIRS = 20_000
SAMPLED_PAIRS = 2000
SAMPLED_TOKENS = 2_000_000
#: A warning needs this share of the outputs.
COMMON = 0.2
#: A token is foreign if it is this many times as frequent as in the sources and in the corpus.
FOREIGN_RATIO = 20
_ORDINARY = regex.compile(r"[.,!?…。，、！？]+|'?[\p{L}\p{M}\p{N}]+(?:[-'.,:/][\p{L}\p{M}\p{N}]+)*")


def check_system(corpus: Corpus, system: System, lexicon: Lexicon | None = None) -> list[str]:
    """Every warning about a system: those from reading it, and those of `check_pairs`."""
    pairs = Pairs.encode(corpus, system.pairs, system.tokenized)
    seen = 0 if system.rewrites_test else in_training_data(corpus, pairs)
    found = check_pairs(corpus, pairs, lexicon, seen)
    if "failed" not in system.pairs and (empty := int((pairs.output.lengths == 0).sum())):
        found.append(f"{plural(empty, 'empty output')} of {len(pairs):,} are kept.")
    return [*system.warnings, *(f"{system.name}: {warning}" for warning in found)]


def in_training_data(corpus: Corpus, pairs: Pairs) -> int:
    """How many sources are in train or dev, or in a test split that was cut from train."""
    found = corpus.contains(pairs.source)
    if "test" in corpus.info.cut:
        found |= np.isin(pairs.source.hashes(), corpus.test.hashes)
    return int(found.sum())


def check_pairs(corpus: Corpus, pairs: Pairs, lexicon: Lexicon | None, seen: int) -> list[str]:
    """Warnings about collapsed, misaligned and leaked pairs, residue and swapped targets.

    `seen` of the sources are in the training data. Targets are checked against a `lexicon`.
    """
    filled = np.flatnonzero(pairs.output.lengths > 0)
    warnings = []
    if len(filled) >= MIN_PAIRS:
        warnings += [*_collapsed(pairs.take(filled)), *_misaligned(pairs)]
        warnings += residue_warnings(corpus, pairs)
    if seen > NOTABLE_SHARE * len(pairs):
        warnings.append(
            f"{seen:,} of {len(pairs):,} sources are in the training data. A system trained on "
            "that data has seen its test set."
        )
    if lexicon is not None:
        pivots = replace(lexicon, classes=corpus.classes).matrix(corpus.words)
        warnings += _swapped_targets(pairs, pivots)
    return warnings


def _collapsed(pairs: Pairs) -> Iterator[str]:
    sources, outputs = pairs.source.hashes(), pairs.output.hashes()
    if (copies := np.mean(sources == outputs)) > 0.5:
        yield (
            f"{copies:.0%} of the outputs are copies of their source, which alone makes them "
            "look faithful."
        )
    _, rows = np.unique(sources, return_index=True)  # a repeated source may repeat its output
    _, first, counts = np.unique(outputs[rows], return_index=True, return_counts=True)
    few = len(counts) < COLLAPSED_BELOW * len(rows)
    if len(rows) >= MIN_PAIRS and (
        few or counts.max() > max(3, COMMONEST_OUTPUT_SHARE * len(rows))
    ):
        commonest = join_words(pairs.words, pairs.output.take([rows[first[counts.argmax()]]]))
        yield (
            f"the outputs have collapsed: {len(rows):,} distinct sources give "
            f"{plural(len(counts), 'distinct output')}, and {counts.max():,} of them give "
            f"{quoted(commonest[0].as_py(), 60)}."
        )


def _misaligned(pairs: Pairs) -> Iterator[str]:
    """Compare each output's word overlap with its own source, its neighbours and a random one."""
    rows = np.arange(0, len(pairs), -(-len(pairs) // CHECKED_PAIRS))
    outputs = pairs.output.take(rows).bag(len(pairs.words))

    def overlap(source_rows: np.ndarray) -> np.ndarray:
        sources = pairs.source.take(source_rows % len(pairs)).bag(len(pairs.words))
        shared = sources.multiply(outputs).sum(axis=1)
        return shared / np.maximum(np.diff(sources.indptr) + np.diff(outputs.indptr) - shared, 1)

    own = overlap(rows)
    unrelated = overlap(rows + np.random.default_rng(0).integers(1, len(pairs), len(rows))).mean()
    shifts = {k: overlap(rows + k) > np.maximum(own + 0.3, 0.5) for k in (1, -1, 2, -2, 3, -3)}
    shift = max(shifts, key=lambda k: shifts[k].sum())
    shifted = shifts[shift]
    if shifted.sum() >= max(MIN_PAIRS, 0.02 * len(rows), 3 * shifts[-shift].sum()):
        yield (
            f"some pairs look unrelated and misaligned: from pair {rows[shifted.argmax()] + 1} "
            f"on, many outputs match the source {plural(abs(shift), 'row')} "
            f"{'later' if shift > 0 else 'earlier'}. A line may be missing."
        )
    elif own.mean() - unrelated < UNRELATED_BELOW * (1 - unrelated):
        yield (
            f"the pairs look unrelated: an output shares {own.mean():.0%} of its words with its "
            f"source, and {unrelated:.0%} with a random one. Check that the rows are in one order."
        )


def _swapped_targets(pairs: Pairs, pivots: np.ndarray) -> Iterator[str]:
    """Warn if, by the pivots' vote, most sources have their stated target class already."""
    votes = count_votes(pairs.source, pivots)
    decided = (pairs.target >= 0) & ((votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1)
    if decided.sum() >= 2 * MIN_PAIRS:
        share = np.mean(votes.argmax(axis=1)[decided] == pairs.target[decided])
        if share > 2 / 3:
            yield (
                f"{share:.0%} of the sources already look like their target class, so the targets "
                "may be swapped or may be the sources' classes. Check them, and --labels."
            )


def residue_warnings(corpus: Corpus, pairs: Pairs) -> Iterator[str]:
    """Warn of foreign tokens, of sides that are tokenised differently, and of echoed sources."""
    pairs = pairs.take(np.argsort(pairs.source_keys, kind="stable")[:SAMPLED_PAIRS])
    texts = list(pairs.texts().itertuples(index=False))
    foreign = _foreign_tokens(corpus, pairs)
    hit = pairs.output.keep_tokens(foreign[pairs.output.ids] > 0).lengths > 0
    if hit.mean() >= COMMON:
        commonest = np.argsort(-foreign, kind="stable")[: min(4, np.count_nonzero(foreign))]
        yield (
            f"{hit.mean():.0%} of the outputs hold tokens that the sources and the training data "
            f"(almost) never have, such as {listing(pairs.words.take(commonest).to_pylist())}. "
            "They count as edits. Remove subword markers, special tokens, reasoning blocks and "
            "list brackets."
        )
    split = [word for source, output in texts if (word := _split_word(source, output))]
    if len(split) >= COMMON * len(texts):
        yield (
            f"the two sides are tokenised differently in {len(split) / len(texts):.0%} of the "
            f"pairs: {quoted(split[0])} is one token on one side and several on the other, which "
            "counts as an edit. Detokenise both in one way."
        )
    echoed = np.mean([len(out) > len(src) + 2 and f" {src} " in f" {out} " for src, out in texts])
    if echoed > 0.5:
        yield (
            f"{echoed:.0%} of the outputs contain their whole source and more. If that is the "
            "prompt, keep only the rewrite."
        )


def _foreign_tokens(corpus: Corpus, pairs: Pairs) -> np.ndarray:
    """For each word, how often the outputs have it if it is foreign, and otherwise 0.

    Ordinary words and punctuation are foreign only if they are unknown and make up most outputs.
    """
    known, n_words = corpus.train.sentences.ids, len(pairs.words)
    counts = np.bincount(pairs.output.ids, minlength=n_words)
    foreign = counts > 0
    for ids in (pairs.source.ids, known[:: 1 + len(known) // SAMPLED_TOKENS]):
        usual = np.bincount(ids, minlength=n_words) / max(len(ids), 1)
        foreign &= counts > FOREIGN_RATIO * usual * len(pairs.output.ids)
    unknown = foreign & (np.arange(n_words) >= len(corpus.words))
    for word in np.flatnonzero(foreign):
        foreign[word] = not _ORDINARY.fullmatch(pairs.words[word].as_py())
    if len(known) and counts[unknown].sum() > counts.sum() / 2:
        foreign |= unknown
    return counts * foreign


def _split_word(source: str, output: str) -> str | None:
    """A token of one side that the other side has only as several tokens in a row, if any."""
    for whole, parts in ((source.split(), output.split()), (output.split(), source.split())):
        runs = {"".join(parts[i : i + n]) for n in (2, 3, 4) for i in range(len(parts) - n + 1)}
        if found := runs & (set(whole) - set(parts)):
            return min(found)
    return None
