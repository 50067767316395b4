"""A pseudo-random key for each sentence, by which a user's corpus is split and sampled.

A hash of the letters would change with the alphabet, and one of the word ids with the order of the
rows. So a key is a hash of the lengths of the sentence's words. Where different sentences share
that, each word is also described by the keys of the sentences that hold it (colour refinement).
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pivot_analysis.corpus.corpus import GROUP_SHIFT, Split
from pivot_analysis.corpus.encoder import join_words
from pivot_analysis.corpus.sentences import first_copies, is_repeated, mixed

ROUNDS = 3
#: Beyond this many distinct sentences, words are told apart by one round.
MANY_SENTENCES = 100_000
#: A larger corpus teaches enough of its style to outweigh a twin.
TWINNED_SENTENCES = 6000
TWIN_COSINE, TWINNED_SHARE = 0.3, 0.25


def sentence_keys(
    words: pa.Array, rows: Split, parts: np.ndarray, links: np.ndarray | None = None
) -> np.ndarray:
    """`Split.keys` for all rows of a corpus. Neither their order nor repeating them changes any.

    Args:
        words: The vocabulary.
        rows: The sentences of every split.
        parts: Each row's split.
        links: A number for each row. Rows that share one are sides of one parallel example.
    """
    first = first_copies(rows.hashes)
    distinct = first == np.arange(len(first), dtype=first.dtype)
    word_keys = mixed(pc.utf8_length(words).to_numpy())
    keys = mixed(rows.sentences.hashes(word_keys))
    tied = np.flatnonzero(distinct)
    rounds = ROUNDS if len(tied) < MANY_SENTENCES else 1
    tied = tied[is_repeated(keys[tied])]
    for _ in range(rounds if len(tied) else 0):
        for run, chunk in rows.sentences.chunks():
            np.add.at(word_keys, chunk.ids, np.repeat(keys[run] * distinct[run], chunk.lengths))
        keys[tied] = mixed(rows.sentences.take(tied).hashes(word_keys))
        tied = tied[is_repeated(keys[tied])]
    # What is still tied differs only in words that are used alike, and is numbered.
    place = rows.labels * np.int16(3) + parts
    np.minimum.at(place, first[~distinct], place[~distinct])
    texts = join_words(words, rows.sentences.take(tied))
    table = pa.table({"key": keys[tied], "place": place[tied], "text": texts})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    keys[tied[order]] = mixed(keys[tied[order]] + np.arange(len(tied), dtype=np.uint64))
    keys[~distinct] = keys[first[~distinct]]
    if links is None and not parts.any():
        links = _twins(rows, np.flatnonzero(distinct), len(words))
    return keys if links is None else _grouped(keys, first, links)


def _twins(rows: Split, distinct: np.ndarray, n_words: int) -> np.ndarray | None:
    """Links between the sides of a small parallel corpus that came as texts and labels.

    Two sentences of different classes are sides if each is by far the other's nearest. Were they
    split apart, a classifier would give a held-out one the class of its twin.
    """
    if len(distinct) > TWINNED_SENTENCES:
        return None
    bags, labels = rows.sentences.take(distinct).bag(n_words), rows.labels[distinct]
    holding = bags.sum(axis=0)
    bags = bags.multiply(np.log(len(distinct) / holding.clip(1)) * (holding < len(distinct) / 10))
    bags = sparse.csr_array(bags / np.sqrt(bags.power(2).sum(axis=1)).clip(1e-9)[:, None])
    nearest = np.arange(len(distinct))
    for block in np.array_split(nearest.copy(), len(distinct) // 500 + 1):
        cosines = (bags[block] @ bags.T).toarray() * (labels[block, None] != labels)
        best = cosines.max(axis=1)
        is_clear = (best > TWIN_COSINE) & ((cosines > 0.7 * best[:, None]).sum(axis=1) == 1)
        nearest[block[is_clear]] = cosines.argmax(axis=1)[is_clear]
    own = np.arange(len(distinct))
    is_twin = (nearest != own) & (nearest[nearest] == own)
    if is_twin.mean() < TWINNED_SHARE:
        return None
    links = np.arange(len(rows))
    links[distinct[is_twin]] = distinct[np.minimum(nearest, own)[is_twin]]
    return links


def _grouped(keys: np.ndarray, first: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The keys with one upper half for all rows that links and copies connect."""
    from scipy.sparse.csgraph import connected_components  # It is slow to load.

    edges = (np.ones(len(keys), bool), (first, first[first_copies(links)]))
    count, group = connected_components(sparse.coo_array(edges, (len(keys), len(keys))))
    lowest = np.full(count, np.iinfo(np.uint64).max)
    np.minimum.at(lowest, group[first], keys)
    return (mixed(lowest)[group[first]] << GROUP_SHIFT) | (keys >> GROUP_SHIFT)
