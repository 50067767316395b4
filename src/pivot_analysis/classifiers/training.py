"""The training loop of the baselines."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pivot_analysis.classifiers.batches import (
    DeviceSentences,
    shuffled_batches,
    sorted_batches,
    to_device,
)
from pivot_analysis.classifiers.classes import class_weights
from pivot_analysis.classifiers.device import autocast
from pivot_analysis.classifiers.optimizer import DenseAdam, LazyAdagrad
from pivot_analysis.classifiers.settings import Settings
from pivot_analysis.corpus.corpus import Sentences, Split
from pivot_analysis.errors import PivotError
from pivot_analysis.stats import balanced_mean

log = logging.getLogger(__name__)

SCORING_WORDS = 8192
MIN_BATCH = 16
MIN_GAIN = 0.002
"""The share by which the dev measure must fall for an epoch to count as a gain."""


class Classifier(nn.Module):
    """A model that the loop can train. It is called with sentences and the rows of a batch."""

    pads: bool
    """Whether batches should hold sentences of similar length."""
    stops_on: str
    """The dev measure that decides when to stop: `loss` or `error`."""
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
class Epoch:
    """Balanced measures after one epoch."""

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


def epochs(
    model: Classifier, train: Split, classes: Sequence[str], settings: Settings, seed: int
) -> Iterator[float]:
    """Train on prepared sentences, yielding the mean loss of each epoch."""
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
    for _ in range(settings.epochs):
        model.train()
        total = torch.zeros((), device=device)
        for batch in shuffled_batches(len(train), size, rng, lengths):
            rows = to_device(batch, device)
            with autocast(device):
                logits = model(data, rows)
            targets = labels[rows].long()
            loss = functional.cross_entropy(logits.float(), targets, by_class, reduction="sum")
            model.zero_grad()
            (loss + model.penalty() * (len(rows) / len(train))).backward()
            optimizer.step()
            total += loss.detach()
        if not total.isfinite():
            raise PivotError(f"The {settings.architecture} baseline diverged. Lower learning_rate.")
        yield float(total) / len(train)


def train_model(
    model: Classifier,
    train: Split,
    dev: Split,
    classes: Sequence[str],
    settings: Settings,
    seed: int,
) -> tuple[int, list[Epoch]]:
    """Train until dev stops improving, and leave `model` at its best epoch.

    Returns that epoch and the history. Without dev or patience, the last epoch is kept.
    """
    history: list[Epoch] = []
    losses = epochs(model, train, classes, settings, seed)
    if settings.patience is None or not len(dev):
        history += map(Epoch, losses)
        return len(history), history
    best, lowest, state = 0, np.inf, {}
    for loss in losses:
        logits, targets = score(model, dev.sentences), torch.tensor(dev.labels, dtype=torch.long)
        dev_loss = functional.cross_entropy(logits, targets, reduction="none")
        measures = {"loss": dev_loss, "error": logits.argmax(1) != targets}
        means = {name: balanced_mean(each.numpy(), dev.labels) for name, each in measures.items()}
        history.append(Epoch(loss, means["loss"], means["error"]))
        log.info(
            "epoch %d: loss %.4f, dev loss %.4f, error %.4f", len(history), loss, *means.values()
        )
        if means[model.stops_on] < lowest * (1 - MIN_GAIN):
            best, lowest = len(history), means[model.stops_on]
            state = {name: value.clone() for name, value in model.state_dict().items()}
        elif len(history) - best >= settings.patience:
            break
    model.load_state_dict(state)
    return best, history
