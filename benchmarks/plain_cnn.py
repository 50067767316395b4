"""The peer of the CNN baseline: the same network from torch's own layers, padded to 30 words."""

import numpy as np
import torch
from torch import Tensor, nn

from pivot_analysis.classifiers.settings import CnnSettings, get_settings
from pivot_analysis.corpus.corpus import Corpus, Sentences

LENGTH = 30


class PlainCNN(nn.Module):
    def __init__(self, n_words: int, n_classes: int, settings: CnnSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(n_words + 1, settings.dimensions, padding_idx=0)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(settings.dimensions, settings.filters, width) for width in settings.widths
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(len(settings.widths) * settings.filters, n_classes)
        nn.init.uniform_(self.embedding.weight[1:], -0.05, 0.05)

    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.embedding(ids).transpose(1, 2)
        pooled = [convolution(vectors).max(2).values for convolution in self.convolutions]
        return self.output(self.dropout(torch.cat(pooled, 1).relu()))


def padded(sentences: Sentences) -> Tensor:
    ids = np.zeros((len(sentences), LENGTH), np.int64)
    for row in range(len(sentences)):
        words = sentences[row][:LENGTH]
        ids[row, : len(words)] = words + 1
    return torch.from_numpy(ids)


def train_and_test(corpus: Corpus) -> float:
    """One epoch with the baseline's batch size and optimiser. The test sample is balanced."""
    torch.manual_seed(0)
    settings = get_settings("cnn")
    assert isinstance(settings, CnnSettings)
    model = PlainCNN(len(corpus.words), len(corpus.classes), settings)
    optimizer = torch.optim.Adagrad(
        model.parameters(), settings.learning_rate, initial_accumulator_value=1e-3
    )
    ids, labels = padded(corpus.train.sentences), torch.tensor(corpus.train.labels).long()
    for rows in torch.randperm(len(ids)).split(settings.batch_size):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(ids[rows]), labels[rows], reduction="sum").backward()
        optimizer.step()
    model.eval()
    with torch.no_grad():
        batches = padded(corpus.test.sentences).split(settings.batch_size)
        predictions = torch.cat([model(batch).argmax(1) for batch in batches])
    return float((predictions.numpy() == corpus.test.labels).mean())
