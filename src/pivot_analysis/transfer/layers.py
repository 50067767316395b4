"""The layers that CG and CA have in common."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from pivot_analysis.transfer.settings import Settings
from pivot_analysis.transfer.training_set import PAD


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout from uniform noise, which a CPU draws much faster than Bernoulli noise."""
    if not training or rate == 0:
        return values
    return values * torch.rand_like(values).ge_(rate).div_(1 - rate)


def linear(inputs: int, outputs: int, bias: bool = True) -> nn.Linear:
    """An affine map, initialised as TensorFlow 1 did for the original models."""
    layer = nn.Linear(inputs, outputs, bias=bias)
    nn.init.xavier_uniform_(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def gru(inputs: int, units: int) -> nn.GRU:
    """A one-layer GRU, initialised as TensorFlow 1 did: Glorot weights and gate biases of 1."""
    layer = nn.GRU(inputs, units, batch_first=True)
    gates, candidate = (6 / (inputs + 3 * units)) ** 0.5, (6 / (inputs + 2 * units)) ** 0.5
    for name, values in layer.named_parameters():
        if name.startswith("weight"):
            nn.init.uniform_(values[: 2 * units], -gates, gates)
            nn.init.uniform_(values[2 * units :], -candidate, candidate)
        else:
            nn.init.zeros_(values)
            nn.init.constant_(values[: 2 * units], float(name.startswith("bias_ih")))
    return layer


def gumbel_softmax(logits: Tensor, temperature: float) -> Tensor:
    """A soft sample of one word per row, always computed in float32."""
    logits = logits.float()
    noise = torch.rand_like(logits).clamp_(1e-20, 1 - 1e-7).log_().neg_().log_().neg_()
    scores = (logits + noise) / temperature
    # Far below the best score the softmax gives denormal numbers, which stall a CPU.
    floor = scores.detach().amax(-1, keepdim=True) - 30
    return scores.clamp(min=floor).softmax(-1)


@dataclass
class Choices:
    """The words that one softmax ranges over, with their rows of each matrix."""

    ids: Tensor
    embeddings: Tensor
    weight: Tensor
    bias: Tensor

    def logits(self, features: Tensor) -> Tensor:
        return functional.linear(features, self.weight, self.bias)


class Words(nn.Module):
    """The word embedding and the output layer."""

    def __init__(self, n_words: int, settings: Settings) -> None:
        super().__init__()
        width, self.tied = settings.embedding_size, settings.tied_output
        self.table = nn.Parameter(torch.empty(n_words, width))
        self.bias = nn.Parameter(torch.zeros(n_words))
        self.output = linear(settings.hidden_size, width if self.tied else n_words, bias=False)
        self.scale = width**0.5 / 2 if self.tied else 1.0
        if self.tied or settings.model == "ca":
            self.table.data.copy_(functional.normalize(torch.rand(n_words, width) - 0.5))
        else:
            nn.init.xavier_uniform_(self.table)

    def embed(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.table) * self.scale

    def features(self, states: Tensor) -> Tensor:
        """What `Choices.logits` reads."""
        return self.output(states) if self.tied else states

    def choices(self, shortlist: Tensor | None = None) -> Choices:
        """Every word, or only those of a sorted shortlist, in which a repeat is padding."""
        table, bias = self.table, self.bias
        weight = table if self.tied else self.output.weight
        if shortlist is None:
            ids = torch.arange(len(bias), device=bias.device)
            return Choices(ids, table * self.scale, weight, bias)
        rows = table.index_select(0, shortlist)
        weight = rows if self.tied else weight.index_select(0, shortlist)
        is_padding = functional.pad(shortlist.diff() == 0, (1, 0))
        offsets = bias.index_select(0, shortlist).masked_fill(is_padding, -torch.inf)
        return Choices(shortlist, rows * self.scale, weight, offsets)


def word_losses(
    features: Tensor, targets: Tensor, choices: Choices, log_inclusion: Tensor | None
) -> Tensor:
    """Cross-entropy at each position, and 0 on padding.

    On a shortlist this is a sampled softmax: a word's logit is raised by as much as the word
    is unlikely to be on the list, so that it stands in for the rare words left off.
    """
    bias = choices.bias if log_inclusion is None else choices.bias - log_inclusion
    logits = functional.linear(features.flatten(0, 1), choices.weight, bias)
    columns = torch.searchsorted(choices.ids, targets.flatten())
    losses = functional.cross_entropy(logits.float(), columns, ignore_index=PAD, reduction="none")
    return losses.view_as(targets)


class TextCNN(nn.Module):
    """One logit for a sequence of vectors: convolutions, the maximum over time, a linear map."""

    def __init__(self, inputs: int, settings: Settings, *, pad: bool, leak: float, bias: bool):
        super().__init__()
        self.widths, self.pad, self.leak = settings.filter_widths, pad, leak
        self.rate = settings.critic_dropout
        self.windows = nn.ModuleList(linear(inputs * w, settings.filters) for w in self.widths)
        self.output = linear(settings.filters * len(self.widths), 1, bias=bias)

    def forward(self, vectors: Tensor) -> Tensor:
        pooled = []
        for width, window in zip(self.widths, self.windows, strict=True):
            missing = width - 1 if self.pad else max(0, width - vectors.shape[1])
            padded = functional.pad(vectors, (0, 0, missing // 2, missing - missing // 2))
            places = padded.shape[1] - width + 1
            spans = torch.cat([padded[:, i : i + places] for i in range(width)], -1)
            pooled.append(window(spans).max(1).values)
        features = functional.leaky_relu(torch.cat(pooled, -1), self.leak)
        return self.output(dropout(features, self.rate, self.training)).squeeze(-1).float()


def binary_loss(logits: Tensor, labels: Tensor | float) -> Tensor:
    """Mean binary cross-entropy."""
    return functional.binary_cross_entropy_with_logits(logits, torch.zeros_like(logits) + labels)
