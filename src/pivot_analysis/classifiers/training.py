"""The training loop of the baselines, over batches of sentences that stay on the device."""

import logging
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from pivot_analysis.classifiers.classes import class_weights
from pivot_analysis.classifiers.device import autocast
from pivot_analysis.classifiers.settings import Settings
from pivot_analysis.corpus.corpus import Sentences, Split
from pivot_analysis.errors import PivotError
from pivot_analysis.stats import balanced_mean

Rows = NDArray[np.int64]
BATCHES_PER_POOL = 4
log = logging.getLogger(__name__)

SCORING_WORDS = 8192
MIN_BATCH = 16
MIN_GAIN = 0.002
"""The share by which the dev measure must fall for a check to count as a gain."""


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """An array as a read-only tensor. On the CPU, a memory map is shared, not copied."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        return torch.from_numpy(array).to(device)


@dataclass(frozen=True)
class DeviceSentences:
    """Sentence `i` is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: Tensor
    offsets: Tensor

    @classmethod
    def of(cls, sentences: Sentences, device: torch.device) -> "DeviceSentences":
        return cls(to_device(sentences.ids, device), to_device(sentences.offsets, device))

    def packed(self, rows: Tensor, max_length: int | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """The words of some sentences end to end, and each word's row in the batch and position."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        if max_length is not None:
            lengths = lengths.clamp(max=max_length)
        owners = torch.repeat_interleave(lengths)
        positions = torch.arange(len(owners), device=rows.device)
        positions -= (lengths.cumsum(0) - lengths).index_select(0, owners)
        words = self.ids.index_select(0, starts.index_select(0, owners) + positions)
        return words.long(), owners, positions


def shuffled_batches(
    n_rows: int, size: int, rng: np.random.Generator, lengths: np.ndarray | None = None
) -> list[Rows]:
    """One epoch of batches. Given `lengths`, each holds sentences of similar length.

    Sorting within small pools saves most padding. Sorting everything would give batches of one
    class wherever length predicts the class.
    """
    rows = rng.permutation(n_rows)
    if lengths is not None:
        pools = np.arange(len(rows)) // (size * BATCHES_PER_POOL)
        rows = rows[np.lexsort((lengths[rows], pools))]
    return [rows[at : at + size] for at in rng.permutation(np.arange(0, len(rows), size))]


def sorted_batches(lengths: np.ndarray, words: int) -> list[Rows]:
    """Every row once, shortest first, in batches of about `words` words."""
    rows = np.argsort(lengths, kind="stable")
    batch_of_row = np.cumsum(lengths[rows] + 1) // words
    return np.split(rows, np.flatnonzero(np.diff(batch_of_row)) + 1) if len(rows) else []


class LazyAdagrad:
    """Adagrad that touches only the embedding rows of a batch's words.

    Sparse gradients must name each row once. It takes the steps of `torch.optim.Adagrad`, without
    its sorting and masking, and without the second that it takes to import torch's compiler.
    """

    def __init__(self, parameters: Iterable[Tensor], rate: float, floor: float) -> None:
        self.rate = rate
        self.squares = {weights: torch.full_like(weights, floor) for weights in parameters}

    @torch.no_grad()
    def step(self) -> None:
        for weights, squares in self.squares.items():
            gradient = weights.grad
            assert gradient is not None
            if gradient.is_sparse:
                rows, values = gradient._indices()[0], gradient._values()
                seen = squares.index_select(0, rows).addcmul_(values, values)
                squares.index_copy_(0, rows, seen)
                moved = weights.index_select(0, rows)
                moved.addcmul_(values, seen.rsqrt_(), value=-self.rate)
                weights.index_copy_(0, rows, moved)
            else:
                squares.addcmul_(gradient, gradient)
                weights.addcmul_(gradient, squares.rsqrt(), value=-self.rate)


class DenseAdam:
    """Adam over every row at every step, as in Keras, for the authors' recipe."""

    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        self.parameters = list(parameters)
        self.adam = torch.optim.Adam(self.parameters, lr=rate, eps=1e-7, fused=True)

    def step(self) -> None:
        for weights in self.parameters:
            assert weights.grad is not None
            weights.grad = weights.grad.to_dense()
        self.adam.step()


class Classifier(nn.Module):
    """A model that the loop can train. It is called with sentences and the rows of a batch."""

    pads: bool
    """Whether batches should hold sentences of similar length."""
    stops_on: str
    """The dev measure that decides when to stop: `dev_loss` or `dev_error`."""
    adagrad_floor: float
    """Where Adagrad's sums of squares start. It keeps tiny gradients from taking full steps."""

    def prepare(self, sentences: Sentences) -> Sentences:
        """The sentences as the model reads them."""
        return sentences

    def penalty(self) -> torch.Tensor | float:
        """What is added to the loss summed over the training set."""
        return 0.0

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


@dataclass(frozen=True)
class Check:
    """Class-balanced measures after so many epochs. The training loss is since the last check."""

    epochs: float
    train_loss: float
    dev_loss: float | None = None
    dev_error: float | None = None


@torch.no_grad()
def score(model: Classifier, sentences: Sentences) -> torch.Tensor:
    """The logits of prepared sentences, in their order."""
    model.eval()
    data = DeviceSentences.of(sentences, model.device)
    batches = sorted_batches(sentences.lengths, SCORING_WORDS)
    with autocast(model.device):
        logits = torch.cat([model(data, to_device(rows, model.device)) for rows in batches])
    return logits.float().cpu()[np.argsort(np.concatenate(batches))]


def _train_to_checks(
    model: Classifier, train: Split, classes: Sequence[str], settings: Settings, seed: int
) -> Iterator[Check]:
    """Train on prepared sentences, pausing at each check."""
    device, rng = model.device, np.random.default_rng(seed)
    data = DeviceSentences.of(train.sentences, device)
    labels = to_device(train.labels, device)
    by_class = to_device(class_weights(train.labels, classes).astype(np.float32), device)
    lengths = train.sentences.lengths if model.pads else None
    size = min(settings.batch_size, max(MIN_BATCH, len(train) // settings.min_steps))
    optimizer = (
        DenseAdam(model.parameters(), settings.learning_rate)
        if settings.optimizer == "adam"
        else LazyAdagrad(model.parameters(), settings.learning_rate, model.adagrad_floor)
    )
    parts = math.ceil(len(train) / max(size, settings.check_sentences or len(train)))
    for epoch in range(settings.epochs):
        batches = shuffled_batches(len(train), size, rng, lengths)
        for part in range(parts):
            model.train()
            total, seen = torch.zeros((), device=device), 0
            for batch in batches[part::parts]:
                rows = to_device(batch, device)
                with autocast(device):
                    logits = model(data, rows)
                targets = labels[rows].long()
                loss = functional.cross_entropy(logits.float(), targets, by_class, reduction="sum")
                model.zero_grad()
                (loss + model.penalty() * (len(rows) / len(train))).backward()
                optimizer.step()
                total, seen = total + loss.detach(), seen + len(rows)
            if not total.isfinite():
                name = settings.architecture
                raise PivotError(f"The {name} baseline diverged. Lower learning_rate.")
            yield Check(epoch + (part + 1) / parts, float(total) / seen)


def _with_dev(check: Check, model: Classifier, dev: Split) -> Check:
    logits, targets = score(model, dev.sentences), torch.tensor(dev.labels, dtype=torch.long)
    losses = functional.cross_entropy(logits, targets, reduction="none")
    return replace(
        check,
        dev_loss=balanced_mean(losses.numpy(), dev.labels),
        dev_error=balanced_mean((logits.argmax(1) != targets).numpy(), dev.labels),
    )


def train_model(
    model: Classifier,
    train: Split,
    dev: Split,
    classes: Sequence[str],
    settings: Settings,
    seed: int,
    stop_at: float = math.inf,
) -> tuple[float, list[Check]]:
    """Train until dev stops improving or `stop_at` epochs, and leave `model` at its best check.

    Returns the epochs of that check, and every check. Without dev or patience, the last is kept.
    """
    history: list[Check] = []
    best, lowest, state = -1, math.inf, {}
    for number, check in enumerate(_train_to_checks(model, train, classes, settings, seed)):
        history.append(_with_dev(check, model, dev) if settings.patience and len(dev) else check)
        log.info("%s", history[-1])
        measure = getattr(history[-1], model.stops_on)
        if measure is None:
            best = number
        elif measure < lowest * (1 - MIN_GAIN):
            best, lowest = number, measure
            state = {name: value.clone() for name, value in model.state_dict().items()}
        if number - best == settings.patience or check.epochs >= stop_at:
            break
    if state:
        model.load_state_dict(state)
    return history[best].epochs, history
