"""The pivot-swap baseline: rewrite by replacing pivots alone, and ask a judge of other data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from pivot_analysis.audit.auditor import canonical
from pivot_analysis.audit.coverage import main_test_sets
from pivot_analysis.classifiers.judge import Judge
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.corpus.encoder import join_words
from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.measures import Measure, SystemTerms
from pivot_analysis.pivots.fit import PivotFit, fit_pivots
from pivot_analysis.pivots.protocol import get_protocol

# Each class offers its most frequent pivots as replacements.
MAX_CANDIDATES = 500
SYSTEM = "PivotSwap"
_SUCCESS = Measure("success", "Success", "The share of rewrites in the target class.")


def _context_vectors(sentences: Sentences, n_words: int, wanted: np.ndarray) -> sparse.csr_array:
    """For each wanted word, the square roots of the shares of its left and right neighbours.

    The product of two such rows is the Bhattacharyya overlap of two words' contexts.
    """
    shape = (n_words, 2 * (n_words + 1))

    def neighbours(_: slice, chunk: Sentences) -> sparse.csr_array:
        filled = chunk.lengths > 0
        left, right = np.roll(chunk.ids, 1), np.roll(chunk.ids, -1)
        left[chunk.offsets[:-1][filled]] = right[chunk.offsets[1:][filled] - 1] = n_words
        keep = wanted[chunk.ids]
        where = np.tile(chunk.ids[keep], 2), np.concatenate([left[keep], right[keep] + n_words + 1])
        return sparse.csr_array((np.ones(len(where[0])), where), shape)

    counts = sum(sentences.map_chunks(neighbours), sparse.csr_array(shape))
    return (sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1)) @ counts).sqrt().tocsr()


@dataclass
class PivotSwap:
    """`replacements[x, y]` is the word that takes the place of x in a transfer to class y."""

    replacements: np.ndarray

    @classmethod
    def fit(cls, fit: PivotFit) -> Self:
        """Match each pivot with the pivot of each other class whose contexts are most alike."""
        n_words, n_classes = fit.pivots.shape
        is_pivot = fit.pivots.sum(axis=1) > 0
        vectors = _context_vectors(fit.corpus.final_train().sentences, n_words, is_pivot)
        replacements = np.repeat(np.arange(n_words, dtype=np.int32)[:, None], n_classes, axis=1)
        for target in range(n_classes):
            candidates = np.flatnonzero(fit.pivots[:, target])
            order = np.argsort(-fit.counts.observed[candidates, target], kind="stable")
            candidates = candidates[order[:MAX_CANDIDATES]]
            words = np.flatnonzero(is_pivot & ~fit.pivots[:, target])
            if len(candidates) and len(words):
                for block in np.array_split(words, 1 + len(words) // 5000):
                    overlap = (vectors[block] @ vectors[candidates].T).toarray()
                    replacements[block, target] = candidates[overlap.argmax(axis=1)]
        return cls(replacements)

    def rewrite(self, sentences: Sentences, targets: np.ndarray) -> Sentences:
        """Replace every pivot of another class than the sentence's target."""
        known = sentences.ids < len(self.replacements)
        swapped = self.replacements[np.where(known, sentences.ids, 0), targets[sentences.rows]]
        return sentences.with_ids(np.where(known, swapped, sentences.ids))


def random_swap(source: Sentences, swapped: Sentences, pool: np.ndarray) -> Sentences:
    """The control: as many words as `swapped` changed, at random places, for words of `pool`."""
    rng, rows = np.random.default_rng(4), source.rows
    changed = (source.ids != swapped.ids)[np.lexsort((rng.random(len(rows)), rows))]
    return source.with_ids(np.where(changed, rng.choice(pool, len(rows)), source.ids))


def disjoint_halves(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Two corpora that share no training sentence, each with half of every class by its keys."""
    train = corpus.final_train()
    _, first, group = np.unique(train.keys, return_index=True, return_inverse=True)
    labels = pd.Series(train.labels[first])
    side = (labels.groupby(labels).rank(method="first", pct=True) > 0.5).to_numpy()[group]
    info = replace(corpus.info, dev_from_train=False)
    # Where dev was cut from train it is in the halves now, and no longer held out.
    dev = Split.empty() if corpus.info.dev_from_train else corpus.dev
    one, other = (replace(corpus, train=train.take(s), dev=dev, info=info) for s in (side, ~side))
    return one, other


def _test_sample(corpus: Corpus, per_class: int) -> tuple[Split, np.ndarray]:
    """The first test sentences of each class, and another class as the target of each."""
    rng, labels, n_classes = np.random.default_rng(0), corpus.test.labels, len(corpus.classes)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    size = min(per_class, *map(len, groups))
    sample = corpus.test.take(np.sort(np.concatenate([g[:size] for g in groups])))
    return sample, (sample.labels + rng.integers(1, n_classes, len(sample))) % n_classes


def _shared_sources(released: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """The inputs of the main test set, so that comparisons can be paired."""
    keys = ["source", "target"]
    known = released[released["target"].isin(classes)]
    if known.empty:
        return known
    popularity = known.groupby(keys)["system"].transform("nunique")
    by_system = popularity.groupby(known["system"]).sum()
    groups = main_test_sets(known.assign(source=normalize(known["source"])))
    chosen = known[known["system"].isin([by_system[sorted(group)].idxmax() for group in groups])]
    return chosen[chosen["system"] == chosen.groupby(keys)["system"].transform("first")]


def run_swap(
    corpus: Corpus, released: pd.DataFrame, settings: Mapping[str, Any], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The baseline's pairs, and its success on test sentences beside two controls.

    The halves and the sample depend on the sentences alone. `seed` seeds the intervals.
    """
    corpus = canonical(corpus.retokenize("default"))
    classes = list(corpus.classes)
    shared = _shared_sources(released, classes)
    sample, targets = _test_sample(corpus, settings["sentences"])
    sources = corpus.decode(sample.sentences)
    mining, judging = disjoint_halves(corpus.without([*sources, *shared["source"]]))
    protocol = get_protocol("paper", balance="weight")
    swap = PivotSwap.fit(fit_pivots(mining, protocol, p0=settings["p0"], f0=settings["f0"]))
    judge = Judge.fit(judging)

    swapped = swap.rewrite(sample.sentences, targets)
    outputs = {
        "swap": swapped,
        "copy": sample.sentences,
        "random": random_swap(sample.sentences, swapped, mining.train.sentences.ids),
    }
    terms = {}
    for name, sentences in outputs.items():
        hits = judge.probabilities(corpus.decode(sentences)).argmax(axis=1) == targets
        table = pd.DataFrame({"success": hits})
        terms[name] = SystemTerms.of(table, [_SUCCESS], sample.keys, targets)
    rows = [
        {
            "rewrite": name,
            **own.estimates(seed)["success"]._asdict(),
            "p_against_swap": terms["swap"].minus(own, seed)["success"][1].p,
            "words_changed": (outputs[name].ids != sample.sentences.ids).mean(),
            "sentences": len(sample),
            "judge_accuracy": judge.accuracy,
        }
        for name, own in terms.items()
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
