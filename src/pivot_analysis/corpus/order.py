"""A corpus in a form that does not depend on the order of its rows."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from pivot_analysis.corpus.corpus import SPLITS, Corpus, Split


def canonical(corpus: Corpus) -> Corpus:
    """The corpus with words in alphabetical order and sentences in the order of their hashes.

    Splits that were cut from the training data at random are merged back into it.
    """
    order = pc.sort_indices(corpus.words).to_numpy()
    ranks = np.argsort(order).astype(np.int32)

    def sorted_split(parts: list[Split]) -> Split:
        split = Split.concat([Split.empty(), *parts])
        split.sentences.ids = ranks[split.sentences.ids]
        return split.take(np.argsort(split.labelled_hashes()))

    destination = {name: "train" if name in corpus.info.cut else name for name in SPLITS}
    train, dev, test = (
        sorted_split([corpus.splits[part] for part in SPLITS if destination[part] == name])
        for name in SPLITS
    )
    info = replace(corpus.info, cut=(), dev_from_train=False, dev_rows=())
    return Corpus(
        corpus.words.take(order), corpus.classes, train, dev, test, corpus.tokenizer, info
    )
