"""The pivot-swap experiment: rewrite by swapping, and ask a judge trained on other data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.swap import PivotSwap, random_swap
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.encoder import join_words
from pivot_analysis.pivots.fit import fit_pivots
from pivot_analysis.pivots.protocol import get_protocol
from pivot_analysis.stats import mean_interval, paired_mean_test

SYSTEM = "PivotSwap"


def disjoint_halves(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    """Two corpora that share no training sentence, each with half of every class."""
    train = corpus.final_train()
    _, first, group = np.unique(train.hashes, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), train.labels[first]))
    side = (np.argsort(order) % 2 == 0)[group]
    info = replace(corpus.info, dev_from_train=False)
    # Where dev was cut from train it is in the halves now, and no longer held out.
    dev = Split.empty() if corpus.info.dev_from_train else corpus.dev
    one, other = (replace(corpus, train=train.take(s), dev=dev, info=info) for s in (side, ~side))
    return one, other


def _test_sample(corpus: Corpus, per_class: int, seed: int) -> tuple[Split, np.ndarray]:
    """Equally many test sentences of each class, and another class as the target of each."""
    rng, labels, n_classes = np.random.default_rng(seed), corpus.test.labels, len(corpus.classes)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    size = min(per_class, *map(len, groups))
    sample = corpus.test.take(np.sort(np.concatenate([rng.permutation(g)[:size] for g in groups])))
    return sample, (sample.labels + rng.integers(1, n_classes, len(sample))) % n_classes


def _shared_sources(released: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """The inputs that most of a dataset's systems rewrote, so that comparisons can be paired."""
    keys = ["source", "target"]
    known = released[released["target"].isin(classes)]
    if known.empty:
        return known
    popularity = known.groupby(keys)["system"].transform("nunique")
    return known[known["system"] == popularity.groupby(known["system"]).sum().idxmax()]


def run_swap(
    corpus: Corpus, released: pd.DataFrame, settings: Mapping[str, Any], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The baseline's pairs, and its success on test sentences beside two controls."""
    corpus = corpus.retokenize("default")
    classes = list(corpus.classes)
    shared = _shared_sources(released, classes)
    sample, targets = _test_sample(corpus, settings["sentences"], seed)
    sources = corpus.decode(sample.sentences)
    mining, judging = disjoint_halves(corpus.without([*sources, *shared["source"]]), seed)
    protocol = get_protocol("paper", balance="weight")
    swap = PivotSwap.fit(fit_pivots(mining, protocol, p0=settings["p0"], f0=settings["f0"]))
    judge = Judge.fit(judging, seed)

    swapped = swap.rewrite(sample.sentences, targets)
    outputs = {
        "swap": swapped,
        "copy": sample.sentences,
        "random": random_swap(sample.sentences, swapped, mining.train.sentences.ids, seed),
    }
    hits = {
        name: judge.probabilities(corpus.decode(sentences)).argmax(axis=1) == targets
        for name, sentences in outputs.items()
    }
    rows = [
        {
            "rewrite": name,
            **mean_interval(success, seed)._asdict(),
            "p_against_swap": paired_mean_test(hits["swap"], success, seed).p,
            "words_changed": (outputs[name].ids != sample.sentences.ids).mean(),
            "sentences": len(sample),
            "judge_accuracy": judge.accuracy,
        }
        for name, success in hits.items()
    ]

    names = np.array(classes)
    if shared.empty:
        columns = {"target": names[targets], "source_class": names[sample.labels]}
        shared = pd.DataFrame({"source": sources, **columns})
    encoder = corpus.encoder()
    wanted = shared["target"].map(classes.index).to_numpy(np.int64)
    rewritten = swap.rewrite(encoder.encode(shared["source"]), wanted)
    output = join_words(encoder.words, rewritten).to_pylist()
    return shared.assign(system=SYSTEM, output=output).astype("string"), pd.DataFrame(rows)
