"""The stratified split of a user's corpus, by a pseudo-random key for each sentence.

A hash of the letters would change with the alphabet, and one of the word ids with the order of the
rows. So a key is a hash of the lengths of the sentence's words. Where different sentences share
that, each word is also described by the keys of the sentences that hold it (colour refinement).
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pivot_analysis.corpus.corpus import GROUP_SHIFT, SPLITS, Corpus, CorpusInfo, Split
from pivot_analysis.corpus.encoder import Encoder, join_words
from pivot_analysis.corpus.health import size_warnings
from pivot_analysis.corpus.sentences import first_copies, is_repeated, mixed
from pivot_analysis.errors import InputError
from pivot_analysis.messages import listing, plural, quoted

TRAIN, DEV, TEST = range(3)
HELD_OUT_SHARE = 0.1
ROUNDS = 3
#: Beyond this many distinct sentences, words are told apart by one round.
MANY_SENTENCES = 100_000
#: A larger corpus teaches enough of its style to outweigh a twin.
TWINNED_SENTENCES = 6000
TWIN_COSINE, TWINNED_SHARE = 0.3, 0.25


def split_corpus(
    encoder: Encoder, places: Mapping[str, str], whole: Split, parts: np.ndarray, hold_out: bool
) -> tuple[Corpus, list[str]]:
    """A user's rows as a corpus, and any warnings. A missing dev or test is cut from train.

    Args:
        encoder: What encoded the rows.
        places: Each class, and where it first occurs in the user's files.
        whole: All rows, with their keys. It is empty afterwards.
        parts: Each row's split, which is updated.
        hold_out: Whether a test split is needed.
    """
    classes = list(places)
    labels = whole.labels
    warnings = []
    first = int(parts.min())
    if first != TRAIN:
        warnings.append(f"has no train split, so its {SPLITS[first]} split is used as train")
        parts[parts == first] = TRAIN
    cut = [part for part in ((TEST, DEV) if hold_out else (DEV,)) if not (parts == part).any()]
    pool = parts == TRAIN
    for name, size in zip(classes, np.bincount(labels[pool], minlength=len(classes)), strict=True):
        if size <= len(cut):
            raise InputError(
                f"{places[name]}: the class {quoted(name)} has {plural(size, 'training row')}, and "
                f"needs at least {len(cut) + 1}. Correct the label if it is a slip, add examples, "
                f"or keep only some of {listing(classes)} with --classes."
            )
    if cut:
        parts[pool], scattered = cut_splits(whole.keys[pool], labels[pool], cut)
        if scattered:
            names = listing(classes[i] for i in scattered)
            warnings.append(f"too few distinct sentences in {names} to keep copies in one split")
    splits = []
    for i, sentences in enumerate(whole.sentences.partition(parts, len(SPLITS))):
        splits.append(Split(sentences, labels[parts == i], **whole.optional(parts == i)))
        splits[i].hashes = whole.hashes[parts == i]
    train, dev, test = splits
    # With only dev cut, the user's whole train split counts once the thresholds are chosen.
    info = CorpusInfo(
        kind="user",
        cut=sorted(SPLITS[p] for p in cut),
        dev_from_train=cut == [DEV],
        capitals=encoder.capitals(),
    )
    corpus = Corpus(encoder.words, classes, train, dev, test, encoder.tokenizer, info)
    return corpus, [*warnings, *size_warnings(corpus)]


def cut_splits(
    keys: np.ndarray, labels: np.ndarray, wanted: list[int]
) -> tuple[np.ndarray, list[int]]:
    """Give each row a split: a tenth of each class to each of `wanted`, and the rest to train.

    The rows with the lowest `Split.keys` are held out, and a group goes to one split whatever its
    labels. Also returns the classes with too few groups for that, whose rows were split one by one.
    """
    order = np.argsort(keys)
    keys = keys[order]
    labels = labels[order]
    starts = np.flatnonzero(np.append(True, np.diff(keys >> GROUP_SHIFT) > 0))
    sizes = np.diff(starts, append=len(keys))
    distinct = np.add.reduceat(np.append(True, np.diff(keys) > 0), starts, dtype=np.int32)
    group_labels = np.minimum.reduceat(labels, starts)
    parts = np.full(len(starts), TRAIN, np.int8)
    classes = np.flatnonzero(np.bincount(labels))
    for label in classes:
        groups = group_labels == label
        parts[groups] = _assign_groups(distinct[groups], sizes[groups], wanted)
    parts = np.repeat(parts, sizes)
    split_by_row = []
    for label in classes:
        rows = labels == label
        if not np.bincount(parts[rows], minlength=3)[[TRAIN, *wanted]].all():
            split_by_row.append(int(label))
            ones = np.ones(rows.sum(), np.int32)
            parts[rows] = np.random.default_rng(0).permutation(_assign_groups(ones, ones, wanted))
    parts[order] = parts.copy()
    return parts, split_by_row


def folds_of(hashes: np.ndarray, n_folds: int) -> np.ndarray:
    """A cross-validation fold for each sentence, by its hash, so that copies share one."""
    mixed = hashes * np.uint64(0x9E3779B97F4A7C15)  # a one-word sentence hashes to a small number
    return ((mixed >> np.uint64(32)) % np.uint64(n_folds)).astype(np.int8)


def split_folds(split: Split, n_folds: int) -> np.ndarray:
    """`folds_of` a split's sentences. The sides of a parallel example share one too."""
    groups = split.hashes if split.own_keys is None else split.keys >> GROUP_SHIFT
    return folds_of(groups, n_folds)


def repeated_rows(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that repeat an earlier row, and for each the first row with its hash."""
    first = first_copies(hashes)
    rows = np.flatnonzero(first != np.arange(len(first), dtype=first.dtype))
    return rows, first[rows]


def _assign_groups(distinct: np.ndarray, sizes: np.ndarray, wanted: list[int]) -> np.ndarray:
    """Fill each wanted split in turn with at least one group, leaving at least one for train.

    A group has `sizes` rows, of which `distinct` differ. Only those count towards the tenth.
    """
    parts = np.full(len(sizes), TRAIN, np.int8)
    if len(sizes) <= len(wanted):
        return parts
    quota = HELD_OUT_SHARE * distinct.sum()
    # Keep very large groups in train, if the other groups can fill the splits.
    small = np.flatnonzero(sizes <= max(HELD_OUT_SHARE * sizes.sum() / 2, sizes.min()))
    free = small if distinct[small].sum() > quota * (len(wanted) + 1) else np.arange(len(sizes))
    for done, part in enumerate(wanted):
        middles = np.cumsum(distinct[free]) - distinct[free] / 2
        count = max(1, min(int(np.searchsorted(middles, quota)), len(free) - len(wanted) + done))
        parts[free[:count]] = part
        free = free[count:]
    return parts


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
