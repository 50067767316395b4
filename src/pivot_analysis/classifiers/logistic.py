"""Logistic regression on the set of words in a sentence."""

import numpy as np
import torch
from torch import Tensor, nn

from pivot_analysis.classifiers.batches import DeviceSentences
from pivot_analysis.classifiers.training import Classifier
from pivot_analysis.corpus.corpus import Sentences


class Logistic(Classifier):
    """One weight per word and class. Two classes share one row: the log odds of the second."""

    pads = False
    stops_on = "dev_loss"
    adagrad_floor = 0.1

    def __init__(self, known: np.ndarray, n_classes: int, l2: float) -> None:
        """`known` marks the words that get a weight."""
        super().__init__()
        self.known, self.l2 = known, l2
        rows = 1 if n_classes == 2 else n_classes
        self.weights = nn.Parameter(torch.zeros(rows, len(known)))
        self.bias = nn.Parameter(torch.zeros(rows, 1))

    def prepare(self, sentences: Sentences) -> Sentences:
        """Each sentence as its known words, once each. Made a chunk at a time."""

        def distinct(rows: slice, chunk: Sentences) -> tuple[slice, Sentences]:
            bag = chunk.bag(len(self.known))
            words, known = Sentences(bag.indices, bag.indptr), self.known.take(bag.indices)
            return rows, words if known.all() else words.keep_tokens(known)

        ids = np.empty(len(sentences.ids), np.int32)
        offsets = np.zeros(len(sentences) + 1, np.int64)
        for rows, chunk in sentences.map_chunks(distinct):
            start = offsets[rows.start]
            ids[start : start + len(chunk.ids)] = chunk.ids
            offsets[1:][rows] = start + chunk.offsets[1:]
        return Sentences(ids[: offsets[-1]], offsets)

    def penalty(self) -> Tensor | float:
        return self.weights.square().sum() * (self.l2 / 2) if self.l2 else 0.0

    def forward(self, sentences: DeviceSentences, rows: Tensor) -> Tensor:
        words, owners, _ = sentences.packed(rows)
        shape = (len(self.weights), len(words))
        votes = self.weights.gather(1, words.expand(shape))
        scores = self.bias.expand(-1, len(rows)).scatter_add(1, owners.expand(shape), votes)
        return (torch.cat([-scores, scores]) / 2 if len(scores) == 1 else scores).T

    def word_weights(self) -> np.ndarray:
        """What each word adds to a class's score, less its mean over the other classes."""
        weights = self.weights.detach().cpu().numpy()
        if len(weights) == 1:
            return np.concatenate([-weights, weights])
        return (weights - weights.mean(axis=0)) * len(weights) / (len(weights) - 1)
