"""Whether a pivot is style or content, from its meaning, its capitals and its documents.

Each signal is first tried on the corpus, and says nothing where it does not apply. The signals'
log-odds are added. Their weights are not fitted, and are the same for every corpus.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pivot_analysis.corpus.corpus import GROUP_SHIFT, Corpus, Split
from pivot_analysis.corpus.encoder import string_array
from pivot_analysis.corpus.language import NOUN_CAPITALS, is_english, is_topic_word
from pivot_analysis.corpus.sentences import Sentences, first_copies, mixed
from pivot_analysis.storage import read_frame

ROLES = ("style", "content", "unknown")
EVIDENCE = ["meaning", "capitalized", "dispersion", "rewritten"]
#: Meaning is tried on this many of the strongest pivots of each class. The table must know this
#: share of them, and in one class this share must be praise, blame or insults. It applies to
#: the classes with at least half of that.
TRIED_PIVOTS, TRIED_SENTENCES = 50, 300
KNOWN_SHARE = 0.6
EVALUATIVE_SHARE = 0.3
#: Documents count if this share of the pivots, or of them and the words with `PROBE_USES` uses, is
#: in far fewer documents than chance would give.
CLUSTERED_SHARE = 0.02
PROBE_USES = (10, 100)
EVEN_DISPERSION = 0.6
DISPERSION_WEIGHT = 8
CAPITALS_WEIGHT = 5
#: Rows are rewrites of each other if they keep this share of a word's uses, on average.
KEPT_SHARE = 0.2
MIN_REWRITES = 3
NO_SIGNAL = (
    "Most pivots' roles are unknown: they are not English praise, blame or insults, and nothing "
    "else tells style from topic here. "
)
NO_DOCUMENTS = (
    "Name each row's book, author, product or thread with --document-column, or give people's "
    "rewrites with --class-columns."
)
ALIKE_DOCUMENTS = (
    "No words cluster in the documents, which may be too few, too small or all alike. Give others "
    "with --document-column, or people's rewrites with --class-columns."
)


class Roles(NamedTuple):
    """Pivots with their `role`, `style_probability` and `EVIDENCE`, and any warning."""

    table: pd.DataFrame
    warnings: list[str]


def pivot_roles(corpus: Corpus, pivots: pd.DataFrame) -> Roles:
    """The roles of `pivots`, which are rows of a `Lexicon.table`, strongest first."""
    table = pivots.reset_index(drop=True)
    words = string_array(table["word"]).cast(pa.string())
    ids = pc.index_in(words, value_set=corpus.words).fill_null(-1).to_numpy()
    labels = pd.Index(corpus.classes).get_indexer(table["class"])
    train = corpus.final_train()
    table["meaning"] = _highest(words, _meanings())
    table["meaning"] = table["meaning"].where(table["class"].isin(_evaluative_classes(table)))
    table["capitalized"] = _highest(words, _names(corpus))
    table["dispersion"], spread = _dispersion(train, len(corpus.words), ids, labels)
    table["rewritten"] = np.nan
    if corpus.info.parallel:
        table["rewritten"] = _rewritten(train, len(corpus.words), ids, labels)

    meaning = np.log(table["meaning"] / (1 - table["meaning"]))
    # Where style is praise or blame, a word that every document has is not style for that.
    spread = np.where(meaning.notna(), np.minimum(spread, 0), spread)
    signals = [meaning, pd.Series(spread), -CAPITALS_WEIGHT * table["capitalized"]]
    odds = pd.concat(signals, axis=1).sum(axis=1, min_count=1).astype(float)
    chance = table["rewritten"].fillna(1 / (1 + np.exp(-odds))).round(4)
    table["style_probability"] = chance
    table["role"] = np.select([chance > 0.5, chance <= 0.5], ROLES[:2], ROLES[2])
    # "Not" is neither praise nor blame, which does not make it a topic.
    is_grammar = ~table["word"].map(lambda text: any(map(is_topic_word, text.lower().split())))
    is_doubtful = is_grammar.astype(bool) & table["rewritten"].isna() & (table["role"] == "content")
    table.loc[is_doubtful, "role"] = "unknown"
    table = table[[*pivots.columns, "role", "style_probability", *EVIDENCE]]
    is_silent = len(table) and table[["meaning", "dispersion", "rewritten"]].isna().all(axis=None)
    advice = NO_DOCUMENTS if train.documents is None else ALIKE_DOCUMENTS
    return Roles(table, [NO_SIGNAL + advice] if is_silent and chance.isna().mean() > 0.5 else [])


@cache
def _meanings() -> pd.Series:
    """The shipped table, which the rule `word_meanings` makes. Its labels are a model's."""
    return read_frame(Path(__file__).parent / "meanings.parquet").set_index("word")["percent"] / 100


def _highest(phrases: pa.Array, values: pd.Series) -> np.ndarray:
    """For each phrase, the highest of its words' `values`, or NaN if none has one."""
    words = pc.utf8_split_whitespace(pc.utf8_lower(phrases))
    places = pc.index_in(words.flatten(), value_set=pa.array(values.index.astype(str), pa.string()))
    found = np.append(values, np.nan)[places.fill_null(-1).to_numpy()]
    highest = np.full(len(phrases), np.nan)
    np.fmax.at(highest, words.value_parent_indices().to_numpy(), found)
    return highest


def _names(corpus: Corpus) -> pd.Series:
    """The share of capitals of each name. A language that capitalises its nouns shows none."""
    names, train = pd.Series(corpus.info.capitals, dtype=float), corpus.train
    if not len(names):
        return names
    texts = corpus.decode(train.sentences.take(np.argsort(train.keys)[:TRIED_SENTENCES]))
    words = pd.Series([word for text in texts for word in text.lower().split() if word.isalpha()])
    marks_nouns = words.isin(names.index).mean() > NOUN_CAPITALS / 2 and not is_english(texts)
    return names[:0] if marks_nouns else names


def _evaluative_classes(table: pd.DataFrame) -> list[str]:
    """The classes whose style is of the kind that the table of meanings knows."""
    strongest = table[table["significant"]] if table["significant"].any() else table
    strongest = strongest.groupby("class").head(TRIED_PIVOTS)
    strongest = strongest[strongest["word"].map(lambda word: word[:1].isalpha()).astype(bool)]
    meaning = strongest["meaning"]
    evaluative = (meaning > 0.5).groupby(strongest["class"]).mean()
    if meaning.notna().mean() >= KNOWN_SHARE and evaluative.max() >= EVALUATIVE_SHARE:
        first = table.groupby("class").head(TRIED_PIVOTS)
        shares = np.fmax((first["meaning"] > 0.5).groupby(first["class"]).mean(), evaluative)
        return list(shares.index[shares >= EVALUATIVE_SHARE / 2])
    return []


def _by_group(rows: Sentences, groups: np.ndarray, n_words: int) -> sparse.csr_array:
    """The number of `rows` that hold each word, as groups by words."""
    where = (groups, np.arange(len(rows)))
    members = sparse.csr_array((np.ones(len(rows), np.float32), where))
    return members @ rows.bag(n_words)


def _dispersion(
    train: Split, n_words: int, ids: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pivot's spread over its class's documents, and the log-odds of style that it gives.

    The spread is 0 for a word in one document, and 1 for one in as many as chance would give it.
    """
    spread = np.full(len(ids), np.nan)
    if train.documents is None:
        return spread, spread
    first = first_copies(train.labelled_hashes() ^ mixed(train.documents))
    usable = (first == np.arange(len(train))) & (train.documents > 0)
    expected = spread.copy()
    differ = False
    for label in np.unique(train.labels[usable]):
        own = (labels == label) & (ids >= 0)
        chosen = usable & (train.labels == label)
        words = _documents(train.sentences.take(chosen), train.documents[chosen], ids[own], n_words)
        pivots = words.reindex(ids[own])
        differ |= max(words["clustered"].mean(), pivots["clustered"].mean()) > CLUSTERED_SHARE
        expected[own] = pivots["expected"]
        spread[own] = np.minimum((pivots["found"] - 1) / (pivots["expected"] - 1), 1).round(4)
    if not differ:
        spread[:] = np.nan
    # A word that chance would put in only a few documents says little.
    return spread, DISPERSION_WEIGHT * (spread - EVEN_DISPERSION) * (expected - 1) / (expected + 1)


def _documents(
    sentences: Sentences, documents: np.ndarray, ids: np.ndarray, n_words: int
) -> pd.DataFrame:
    """In how many documents `ids` and the `PROBE_USES` words are `found`, and `expected`."""
    documents = np.unique(documents, return_inverse=True)[1]
    # A longer document is likelier to hold a word, so sizes are in tokens.
    sizes, alike = np.unique(np.bincount(documents, sentences.lengths), return_counts=True)
    shares = sizes / max(len(sentences.ids), 1)
    totals = np.bincount(sentences.ids, minlength=n_words)
    is_wanted = (totals >= PROBE_USES[0]) & (totals <= PROBE_USES[1])
    is_wanted[ids] = True
    counts = _by_group(sentences.keep_tokens(is_wanted[sentences.ids]), documents, n_words)
    uses, same = np.unique(counts.sum(axis=0), return_inverse=True)
    absent = (1 - shares) ** uses[:, None]
    variance = (absent * (1 - absent)) @ alike - uses * ((absent * shares) @ alike) ** 2
    expected = ((1 - absent) @ alike)[same]
    found = (counts > 0).sum(axis=0)
    clustered = found < expected - 3 * np.sqrt(np.maximum(variance, 0))[same] - 1
    table = pd.DataFrame({"found": found, "expected": expected, "clustered": clustered * 1.0})
    return table[expected > 1.5]


def _rewritten(train: Split, n_words: int, ids: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each pivot, the share of its parallel examples whose other sides do not have it."""
    shares = np.full(len(ids), np.nan)
    groups = np.unique(train.keys >> GROUP_SHIFT, return_inverse=True)[1]
    for label in np.unique(labels[labels >= 0]):
        is_own = train.labels == label
        paired = np.intersect1d(groups[is_own], groups[~is_own])
        if not len(paired):
            continue
        own, others = (
            _by_group(train.sentences.take(side), groups[side], n_words)[paired] > 0
            for side in (is_own, ~is_own)
        )
        met = own.sum(axis=0)
        kept = (own * others).sum(axis=0) / np.where(met >= MIN_REWRITES, met, np.nan)
        if np.nansum(kept) >= KEPT_SHARE * np.isfinite(kept).sum():
            chosen = (labels == label) & (ids >= 0)
            shares[chosen] = 1 - kept[ids[chosen]]
    return shares.round(4)
