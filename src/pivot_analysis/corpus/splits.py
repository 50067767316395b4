"""The stratified split of a user's corpus, which depends on neither its order nor the seed."""

from collections.abc import Mapping

import numpy as np

from pivot_analysis.corpus.corpus import GROUP_SHIFT, SPLITS, Corpus, CorpusInfo, Split
from pivot_analysis.corpus.encoder import Encoder
from pivot_analysis.corpus.health import size_warnings
from pivot_analysis.corpus.sentences import first_copies
from pivot_analysis.errors import InputError
from pivot_analysis.messages import listing, plural, quoted

TRAIN, DEV, TEST = range(3)
HELD_OUT_SHARE = 0.1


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
            warnings.append(
                f"too few distinct sentences in {listing(classes[i] for i in scattered)} to keep "
                "copies in one split"
            )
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
