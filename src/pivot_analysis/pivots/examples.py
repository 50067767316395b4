"""The pivots' prediction for each example, joined to the user's own rows."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import SPLITS, Corpus, Split
from pivot_analysis.corpus.sentences import Sentences, is_among, mixed
from pivot_analysis.corpus.splits import split_folds
from pivot_analysis.errors import InputError
from pivot_analysis.pivots.algorithms import count_votes
from pivot_analysis.pivots.fit import PivotFit

if TYPE_CHECKING:
    from pivot_analysis.inputs.corpus import LoadedCorpus

KINDS = ("clear", "no_pivots", "conflicting_pivots", "misleading_pivots")
FOLDS = 5
SAMPLED_ROWS = 20_000


def kinds_of(votes: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sentence's position in `KINDS`, the votes for its class, and those for its best rival.

    Pivots mislead when a rival has more votes, and conflict when it has some but not more.
    """
    rows, others = np.arange(len(labels)), votes.copy()
    others[rows, labels] = 0
    own, rival = votes[rows, labels], others.max(axis=1, initial=0)
    return np.select([rival > own, rival > 0, own == 0], [3, 2, 1], 0), own, rival


def _folds(fit: PivotFit) -> list[np.ndarray]:
    """For each row of each split, the number of a set of pivots that was mined without it.

    Test rows get the lexicon, and dev rows the pivots of train, as in the reported accuracies. A
    row whose sentence was mined gets the set of that copy.
    """
    train, dev, test = fit.corpus.splits.values()
    folds = [split_folds(train, FOLDS), np.full(len(dev), FOLDS), np.full(len(test), FOLDS + 1)]
    if fit.corpus.info.dev_from_train:
        folds[2][np.isin(test.hashes, dev.hashes)] = FOLDS
    for split, fold in zip((dev, test), folds[1:], strict=True):
        copies = np.flatnonzero(is_among(train.hashes, np.sort(split.hashes)))
        known = pd.Series(folds[0][copies]).groupby(train.hashes[copies]).min()
        places = known.index.get_indexer(pd.Index(split.hashes))
        fold[places >= 0] = known.to_numpy()[places[places >= 0]]
    return folds


def _pivot_set(fit: PivotFit, number: int, train_folds: np.ndarray) -> np.ndarray:
    if number >= FOLDS:
        return fit.tuning_pivots if number == FOLDS else fit.pivots
    return fit.mined_from(fit.corpus.train.take(train_folds != number)).pivots


def held_out_kinds(fit: PivotFit, splits: Sequence[str]) -> np.ndarray:
    """The position in `KINDS` of each row of `splits`, by pivots that were mined without it."""
    folds = _folds(fit)
    rows = Split.concat([fit.corpus.splits[name] for name in splits])
    fold = np.concatenate([folds[SPLITS.index(name)] for name in splits])
    if not len(rows):
        return np.zeros(0, int)
    needed, fold = np.unique(fold, return_inverse=True)
    masks = [_pivot_set(fit, number, folds[0]) for number in needed]
    return kinds_of(_votes(rows.sentences, fold, masks), rows.labels)[0]


def _votes(sentences: Sentences, folds: np.ndarray, masks: list[np.ndarray]) -> np.ndarray:
    votes = np.zeros((len(sentences), masks[0].shape[1]), np.int32)
    for k in np.unique(folds):
        votes[folds == k] = count_votes(sentences.take(folds == k), masks[k])
    return votes


def example_tables(loaded: "LoadedCorpus", fit: PivotFit) -> Iterator[pa.Table]:
    """A row for each example, in input order, a batch at a time. The input is read again."""
    splits, done, used = list(fit.corpus.splits.values()), 0, [0, 0, 0]
    folds = _folds(fit)
    masks = [_pivot_set(fit, number, folds[0]) for number in range(FOLDS + 2)]
    classes = pa.array(fit.corpus.classes, pa.string())
    is_pivot = np.array([mask.any(axis=1) for mask in masks])
    alphabetical = pc.sort_indices(fit.corpus.words).to_numpy()
    ranks = np.argsort(alphabetical)
    words = fit.corpus.words.take(alphabetical)
    for rows in loaded.rows():
        parts = loaded.parts[done : done + len(rows.places)]
        done += len(rows.places)
        if done > len(loaded.parts):
            break
        runs, fold_runs = [], []
        for i, split in enumerate(splits):
            start, used[i] = used[i], used[i] + int((parts == i).sum())
            runs.append(Split(split.sentences.slice(start, used[i]), split.labels[start : used[i]]))
            fold_runs.append(folds[i][start : used[i]])
        order = np.argsort(np.argsort(parts, kind="stable"))
        batch, fold = Split.concat(runs).take(order), np.concatenate(fold_runs)[order]
        sentences, labels = batch.sentences, batch.labels
        pivots = sentences.keep_tokens(is_pivot[fold[sentences.rows], sentences.ids])
        votes = _votes(pivots, fold, masks)
        kinds, own, rival = kinds_of(votes, labels)
        tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
        places = pa.array(rows.places, pa.int64())
        table = pa.table(
            {
                "id": places.cast(pa.string()) if rows.ids is None else rows.ids,
                "file": pa.repeat(rows.file, len(labels)),
                "line": places,
                "split": pa.array(SPLITS).take(parts),
                "label": classes.take(labels),
                "text": rows.texts,
                "kind": pa.array(KINDS).take(kinds),
                "predicted": classes.take(pa.array(votes.argmax(axis=1), mask=tied)),
                "votes_for": own,
                "votes_against": rival,
                "pivots": _pivot_lists(pivots.with_ids(ranks[pivots.ids]), words),
            }
        )
        extra = () if rows.extra is None else rows.extra.columns
        for name, column in zip(loaded.extra_columns, extra, strict=True):
            own_name = f"input_{name}" if name in table.column_names else name
            table = table.append_column(own_name, column)
        yield table
    if done != len(loaded.parts):
        raise InputError(f"{loaded.name}: changed while it was being analysed. Run again.")


def _pivot_lists(pivots: Sentences, words: pa.Array) -> pa.Array:
    bag = pivots.bag(len(words))
    lists = pa.ListArray.from_arrays(bag.indptr.astype(np.int32), words.take(bag.indices))
    return pc.binary_join(lists, " | ")


def sample_examples(corpus: Corpus, fit: PivotFit, each: int) -> tuple[pd.DataFrame, pd.Series]:
    """A seeded sample of distinct test sentences of each kind, and each kind's share of test."""
    test = fit.corpus.test
    rows = np.lexsort((test.labels, mixed(test.keys, fit.seed)))[:SAMPLED_ROWS]
    kinds = held_out_kinds(fit, ["test"])[rows]
    frame = pd.DataFrame({"kind": np.array(KINDS)[kinds]})
    frame["label"] = [corpus.classes[label] for label in test.labels[rows]]
    frame["tokens"] = corpus.decode(corpus.test.sentences.take(rows))
    shares = frame["kind"].value_counts(normalize=True).reindex(KINDS, fill_value=0.0)
    frame = frame.drop_duplicates("tokens")
    rank = frame.groupby(["kind", "label"]).cumcount().to_numpy()
    return frame.iloc[rank.argsort(kind="stable")].groupby("kind").head(each), shares
