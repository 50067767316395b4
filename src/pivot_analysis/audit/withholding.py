"""An instrument is tried on the run's own sources, before the numbers that rest on it are shown.

Each test returns the reason to withhold them, which says what to do, or None. It takes evidence to
withhold: too few sources decide nothing.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.failures import overlap
from pivot_analysis.audit.measures import DIFFICULTY, HYBRIDS, TREES
from pivot_analysis.audit.structure.hybrids import JUDGED_PAIRS
from pivot_analysis.audit.structure.run import StructureAudit
from pivot_analysis.audit.structure.sample import sample_rows
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.encoder import Texts, string_array
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.stats import Estimate, balanced_accuracy, wilson_interval

_OF_JUDGE = (*HYBRIDS, *DIFFICULTY)
_OF_PIVOTS = ("pivot_share", "kind_pivot_swap", *_OF_JUDGE)
#: A judge that may be at chance is kept only if it may also be this far from chance to perfect.
USEFUL, LEAST_MARGIN = 0.7, 0.02
MIN_WORDS, SENTENCE_WORDS = 20, 4
#: Against held-out text, the corpus must know this share of the sources' words. Text of another
#: domain has over half, and another language in the same alphabet up to a third.
KNOWN_WORDS = 0.45
#: Sources below that are still in its language if they use its commonest words this much.
COMMONEST_WORDS, FAMILIAR = 10, 0.25
#: A source is unread below this share of known words, and this share of the sources may be.
UNREAD_BELOW, UNREAD_SOURCES = 0.15, 0.1
#: Text is not in a parser's language if fewer of its words are on that language's stop list.
COMMON_WORDS = 0.15
#: Pairs are misaligned if this many outputs, and these shares of them, belong to another source:
#: one in a row nearby, one with the same target, or any.
MIN_STRAYS, STRAY_SHARES = 5, (0.02, 0.12, 0.4)
_SEARCHED_OUTPUTS, _SEARCHED_SOURCES = 300, 20_000


class Fault(NamedTuple):
    """What is withheld, in words and as a test of a measure's key, and why."""

    what: str
    covers: Callable[[str], bool]
    reason: str

    def __str__(self) -> str:
        return f"{self.what} withheld, because {self.reason}"


def find_faults(auditor: Auditor, pairs: Pairs, structure: StructureAudit | None) -> list[Fault]:
    """Try the pairing, the corpus, the pivots, the judge and the parser on one system's pairs."""
    if reason := pairing_fault(pairs):
        return [Fault("every measure is", lambda _: True, reason)]
    sample = pairs.take(sample_rows(pairs, JUDGED_PAIRS))
    tasks = np.column_stack([sample.source_keys, sample.target.astype(np.uint64)])
    sample = sample.take(np.unique(tasks, axis=0, return_index=True)[1])
    sources = sample.texts()["source"].tolist()
    faults = list(_corpus_faults(auditor, sample, sources, structure))
    if structure and (parser := structure.options.parser):
        words = [word for source in dict.fromkeys(sources) for word in parser.split(source)]
        if reason := parser_fault(parser.name, parser.common_words, words):
            faults.append(Fault("the trees are", lambda key: key.startswith(tuple(TREES)), reason))
    return faults


def _corpus_faults(
    auditor: Auditor, sample: Pairs, sources: list[str], structure: StructureAudit | None
) -> Iterator[Fault]:
    corpus, judge = auditor.corpus, structure.judge if structure else None
    masked = ("masked_distance", "distance_", "copies_in") * (auditor.protocol.mask != "modified")

    def of_pivots(key: str) -> bool:
        return key.startswith((*_OF_PIVOTS, *masked))

    def of_judge(key: str) -> bool:
        return key.startswith(_OF_JUDGE)

    def of_chance(key: str) -> bool:
        return key.endswith("_chance")

    if len(corpus.train):
        if reason := vocabulary_fault(corpus, sources):
            what = "the measures of pivots and the chance levels are"
            yield Fault(what, lambda key: of_pivots(key) or of_chance(key), reason)
            return
        if reason := length_fault(auditor.by_chance(sample)):
            what = "the chance levels of words and structure are"
            yield Fault(what, lambda key: of_chance(key) and not key.startswith(_OF_PIVOTS), reason)
    if corpus.classes and (reason := _pivot_fault(auditor.lexicon, sources)):
        yield Fault("the measures of pivots are", of_pivots, reason)
    if judge and (reason := judge_fault(judge.held_out, len(corpus.classes))):
        yield Fault("the successes and hybrids are", of_judge, reason)
    elif judge:
        chosen = judge.probabilities(sources).argmax(axis=1)
        if reason := target_fault(chosen, sample.target):
            what = "the successes, hybrids and chance levels are"
            yield Fault(what, lambda key: of_judge(key) or of_chance(key), reason)


def _pivot_fault(lexicon: Lexicon, sources: list[str]) -> str | None:
    """A stored lexicon has no vocabulary to test, but it has a script."""
    if not len(lexicon.table):
        return "no word is a pivot. Lower --p0 and --f0."
    ours, theirs = (set(filter(str.isalpha, "".join(t))) for t in (lexicon.table["word"], sources))
    if ours and len(theirs) > 10 and ours.isdisjoint(theirs):
        return "the lexicon is in another script than the sources. Give one of their language."
    return None


def vocabulary_fault(corpus: Corpus, sources: Texts) -> str | None:
    """Why nothing that was learnt from the corpus can read the sources."""
    encoder = corpus.encoder()
    encoded = encoder.encode(pc.unique(string_array(sources)))
    is_word = pc.match_substring_regex(encoder.words, r"\pL").to_numpy(False)
    counts = corpus.train.sentences.word_counts(len(is_word)) * is_word
    # For each distinct source: its words, and those that the training data has.
    words, known = (encoded.keep_tokens(k[encoded.ids]).lengths for k in (is_word, counts > 0))
    top, total = np.argsort(-counts)[:COMMONEST_WORDS], max(counts.sum(), 1)
    usual = counts[counts > 1].sum() / total  # Its share of held-out words, by leaving one out.
    rates = np.bincount(encoded.ids, minlength=len(counts))[top] / max(words.sum(), 1)
    familiar = np.minimum(rates * total, counts[top]).sum() / max(counts[top].sum(), 1)
    if words.sum() < MIN_WORDS:
        return None
    share, unread = known.sum() / words.sum(), np.sum(known < UNREAD_BELOW * usual * words)
    least_unread = wilson_interval(unread, np.asarray(len(words)))[0]
    is_in_language = share >= KNOWN_WORDS * usual or familiar >= FAMILIAR
    is_read = is_in_language and least_unread <= UNREAD_SOURCES
    shares = (known / words.clip(1))[words >= SENTENCE_WORDS]
    strays = np.sum(shares < KNOWN_WORDS * usual)
    # Among sources that it reads as well as its own text, a few in another language stand out.
    if strays >= max(3, UNREAD_SOURCES * len(words)) and np.quantile(shares, 0.75) > 0.95 * usual:
        is_read, unread = False, strays
    if is_read:
        return None
    return (
        f"the training data knows {share:.0%} of the sources' words, against {usual:.0%} of its "
        f"own held-out text, and can hardly read {unread:,} of the {len(words):,} sources. Give "
        "--train text of the sources' language and script."
    )


def target_fault(chosen: np.ndarray, targets: np.ndarray, most: float = 1) -> str | None:
    """Why the stated targets cannot be right, given the class `chosen` for each distinct source.

    Sources of neither class may lean to one. They cannot lean to whichever is their target. Of ten
    or more, no greater share than `most` may be in their target class.
    """
    stated = targets >= 0
    hits, n_targets = chosen[stated] == targets[stated], len(np.unique(targets[stated]))
    if not len(hits):
        return None
    nearly_all = hits.mean() > 0.85 and wilson_interval(hits.sum(), np.asarray(len(hits)))[0] > 0.7
    too_many = len(hits) >= 10 and hits.mean() > most
    lean = balanced_accuracy(targets[stated], chosen[stated])
    if not nearly_all and not too_many and lean.low <= 1 / n_targets + 0.05:
        return None
    return (
        f"{hits.mean():.0%} of the sources already look like their target class, so the targets "
        "may be swapped or may be the sources' classes. Check them, and --labels."
    )


def judge_fault(accuracy: Estimate, n_classes: int) -> str | None:
    """Why a judge with this balanced `accuracy` on held-out text tells nothing."""
    chance = 1 / n_classes
    if accuracy.low <= chance + LEAST_MARGIN and accuracy.high < chance + USEFUL * (1 - chance):
        return (
            f"the judge is right on {accuracy.value:.0%} of held-out sentences ({accuracy.low:.0%} "
            f"to {accuracy.high:.0%}), which does not beat chance. Check the labels, or give more "
            "training data."
        )
    return None


def parser_fault(name: str, common_words: Collection[str], words: list[str]) -> str | None:
    """Why a parser, whose language has the `common_words`, cannot read the sources' `words`."""
    words = [word for word in words if any(map(str.isalpha, word))]
    if not common_words or len(words) < MIN_WORDS:
        return None
    common = np.sum([word in common_words for word in words])
    if wilson_interval(common, np.asarray(len(words)))[1] >= COMMON_WORDS:
        return None
    return (
        f"only {common / len(words):.0%} of the sources' words are common in the language of the "
        f"parser {name}. Name a parser of their language."
    )


def length_fault(random: Pairs) -> str | None:
    """Why the `random` outputs are too easy to beat."""
    wanted, drawn = random.source.lengths.mean(), random.output.lengths.mean()
    if 2 / 3 * wanted - 1 < drawn < 3 / 2 * wanted + 1:
        return None
    return (
        f"the training data has no texts of the sources' length ({wanted:.0f} tokens on average, "
        f"and the nearest have {drawn:.0f}). Give --train texts of that length."
    )


def pairing_fault(pairs: Pairs) -> str | None:
    """Why the rows cannot be pairs: outputs that miss their own source rewrite other ones.

    A system that ignores its sources is poor, and passes.
    """
    sources, outputs, rarity = pairs.bags()
    own = overlap(sources, outputs, rarity)
    loose = np.flatnonzero((own < 0.3) & (pairs.output.lengths > 0))
    if len(loose) < MIN_STRAYS:
        return None
    loose_share = len(loose) / len(pairs)
    loose = loose[pairs.take(loose).first_rows(_SEARCHED_SOURCES)]
    _, first = np.unique(pairs.source_keys[loose], return_index=True)
    loose = loose[first]
    asked = loose[:_SEARCHED_OUTPUTS]
    norms = np.sqrt(sources[loose] @ rarity**2 + 1e-9)

    def closeness(texts: sparse.csr_array) -> np.ndarray:
        return (texts.multiply(rarity**2) @ sources[loose].T).toarray() / norms

    partners = loose[closeness(outputs[asked]).argmax(axis=1)]
    matches = overlap(sources[partners], outputs[asked], rarity)
    strays = matches > own[asked] + 0.45
    nearby = strays & (np.abs(partners - asked) <= 3)
    nearby &= nearby.sum() > 3 * strays.sum() * min(6 / len(pairs), 0.2)
    # Among sources that resemble each other, any sentence of their kind resembles one.
    rivals = loose[(closeness(sources[partners]) * (loose != partners[:, None])).argmax(axis=1)]
    by_chance = np.quantile(overlap(sources[partners], sources[rivals], rarity), 0.9)
    distant = strays & (matches > by_chance + 0.05)
    # A set with both directions holds the rewrites of some sources as sources of another target.
    is_alike = (pairs.target[partners] == pairs.target[asked]) & (pairs.target[asked] >= 0)
    is_alike |= loose_share > 0.9
    kinds = (nearby, distant & is_alike, distant)
    counts = np.array([len(np.unique(partners[each])) for each in kinds])
    if not any((counts >= MIN_STRAYS) & (counts / len(asked) * loose_share >= STRAY_SHARES)):
        return None
    row, partner = min(zip(asked[strays], partners[strays], strict=True))
    return (
        "the pairs are misaligned: many outputs are unrelated to their own source and rewrite "
        f"another, as the output of pair {row + 1} does the source of pair {partner + 1}. Put both "
        "sides in one order, with an empty line for each missing output."
    )
