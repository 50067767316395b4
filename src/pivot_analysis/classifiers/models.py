"""The two baselines: logistic regression on the set of words in a sentence, and a CNN."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pivot_analysis.classifiers.settings import CnnSettings
from pivot_analysis.classifiers.training import Classifier, DeviceSentences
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


class KimCNN(Classifier):
    """Kim's (2014) sentence CNN with random embeddings, computed over a batch's distinct words.

    A convolution is a sum over taps, and what a tap adds depends only on the word under it. So each
    distinct word is multiplied with the filters once, and a window is a sum of table rows. The
    maximum over time passes gradient to one window per filter, and only that one is differentiated.
    The result is that of `Conv1d` on zero-padded sentences.
    """

    pads = True
    stops_on = "dev_error"
    adagrad_floor = 1e-3
    row_of_word: Tensor

    def __init__(self, known: np.ndarray, n_classes: int, settings: CnnSettings) -> None:
        """`known` marks the words that get an embedding; the others read as padding."""
        super().__init__()
        self.widths, self.filters = tuple(settings.widths), settings.filters
        self.dropout, self.max_length = settings.dropout, settings.max_length
        self.register_buffer("row_of_word", torch.tensor(known.cumsum() * known), persistent=False)
        self.embedding = nn.Parameter(torch.empty(known.sum() + 1, settings.dimensions))
        self.taps = nn.Parameter(torch.empty(settings.dimensions, sum(self.widths) * self.filters))
        self.bias = nn.Parameter(torch.zeros(len(self.widths) * self.filters))
        self.output = nn.Linear(len(self.bias), n_classes)
        nn.init.uniform_(self.embedding, -0.05, 0.05)
        nn.init.uniform_(self.taps, -0.05, 0.05)

    def forward(self, sentences: DeviceSentences, rows: Tensor) -> Tensor:
        table, padded = self._table(sentences, rows)
        pooled = []
        taps = torch.arange(sum(self.widths), device=rows.device).split(self.widths)
        for own_taps in taps:
            spare = max(self.widths) - len(own_taps)
            windows = padded[:, spare : padded.shape[1] - spare].unfold(1, len(own_taps), 1)
            pooled.append(self._pool(table.detach(), windows + own_taps))
        if self.training:
            cells = [winners.flatten(1) for winners in pooled]
            parts = table.view(-1).gather(0, torch.cat(cells, 1).view(-1)).view(len(rows), -1)
            pooled = [
                part.unflatten(1, (-1, self.filters)).sum(1)
                for part in parts.split([width * self.filters for width in self.widths], 1)
            ]
        features = (torch.cat(pooled, 1) + self.bias).relu()
        if self.training:
            features = features * (torch.rand_like(features) >= self.dropout) / (1 - self.dropout)
        return self.output(features)

    def _table(self, sentences: DeviceSentences, rows: Tensor) -> tuple[Tensor, Tensor]:
        """A table with a row per distinct word and tap, and the batch as first rows of its words.

        The first word of the table is padding. Every sentence ends in a window of padding alone,
        so more of it changes nothing, and a prediction does not depend on the batch.
        """
        words, owners, positions = sentences.packed(rows, self.max_length)
        words = functional.pad(self.row_of_word.index_select(0, words), (1, 0))
        distinct, local = words.unique(return_inverse=True)
        vectors = functional.embedding(distinct[1:], self.embedding, sparse=True)
        table = (functional.pad(vectors, (0, 0, 1, 0)) @ self.taps).view(-1, self.filters)
        longest = int(positions.max()) + 1 if len(positions) else 0
        padded = words.new_zeros(len(rows), longest + 2 * max(self.widths) - 1)
        padded[owners, positions + max(self.widths) - 1] = local[1:] * sum(self.widths)
        return table, padded

    def _pool(self, table: Tensor, windows: Tensor) -> Tensor:
        """Each filter's maximum over time; in training, the table cells that sum to it."""
        batch, steps, width = windows.shape
        sums = functional.embedding_bag(windows.reshape(-1, width), table, mode="sum")
        if not self.training:
            return sums.view(batch, steps, self.filters).amax(1)
        image = sums.view(batch, 1, steps, self.filters).permute(0, 3, 1, 2)  # channels last
        _, best = functional.max_pool2d(image, (1, steps), return_indices=True)
        best = best.reshape(batch, 1, self.filters).expand(-1, width, -1)
        first_cells = (windows * self.filters).transpose(1, 2).gather(2, best)
        return first_cells.add_(torch.arange(self.filters, device=table.device))
