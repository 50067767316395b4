"""The pivot-swap baseline: transfer by nothing but replacing pivots."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from pivot_analysis.corpus.sentences import Sentences
from pivot_analysis.pivots.fit import PivotFit

# Each class offers its most frequent pivots as replacements.
MAX_CANDIDATES = 500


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


def random_swap(source: Sentences, swapped: Sentences, pool: np.ndarray, seed: int) -> Sentences:
    """The control: as many words as `swapped` changed, at random places, for words of `pool`."""
    rng, rows = np.random.default_rng([seed, 4]), source.rows
    changed = (source.ids != swapped.ids)[np.lexsort((rng.random(len(rows)), rows))]
    return source.with_ids(np.where(changed, rng.choice(pool, len(rows)), source.ids))
