"""Signs that outputs still hold what a decoder or a prompt added, which would count as edits."""

from collections.abc import Iterator

import numpy as np
import regex

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.messages import listing, quoted

SAMPLED_PAIRS = 2000
SAMPLED_TOKENS = 2_000_000
#: A warning needs this share of the outputs.
COMMON = 0.2
#: A token is foreign if it is this many times as frequent as in the sources and in the corpus.
FOREIGN_RATIO = 20
_ORDINARY = regex.compile(r"[.,!?…。，、！？]+|'?[\p{L}\p{M}\p{N}]+(?:[-'.,:/][\p{L}\p{M}\p{N}]+)*")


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
