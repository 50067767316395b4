"""Training batches. Each is a function of the seed and the step, so a run can resume anywhere."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pivot_analysis.transfer.settings import Settings
from pivot_analysis.transfer.training_set import EOS, GO, PAD, SPECIALS, UNK, TrainingSet

_SHORTLIST_STEP = 64
"""A shortlist is padded to a multiple of this, since oneDNN compiles a kernel for each shape."""


@dataclass
class Batch:
    """Sentences padded on the right. Unless shuffled: class 0, then as many of class 1."""

    source: Tensor  # what the encoder reads: the words, with any noise
    inputs: Tensor  # what the decoder reads: <go>, then the words, with any noise
    targets: Tensor  # the words, then <eos>
    labels: Tensor
    shortlist: Tensor | None
    log_inclusion: Tensor | None  # how likely each shortlisted word is to be on a shortlist


def with_eos(words: Tensor) -> Tensor:
    """Padded sentences, one column wider, with <eos> after each."""
    lengths = (words != PAD).sum(1, keepdim=True)
    return torch.nn.functional.pad(words, (0, 1), value=PAD).scatter(1, lengths, EOS)


class Batches:
    """An endless stream of batches. Streams with different numbers are shuffled separately."""

    def __init__(
        self, data: TrainingSet, settings: Settings, device: torch.device, stream: int = 0
    ) -> None:
        self.data, self.settings, self.device, self.stream = data, settings, device, stream
        self.lengths = data.sentences.lengths
        self._planned, self._plan = 0, self._make_plan(0)
        counts = np.bincount(data.sentences.ids, minlength=len(data.vocabulary))
        per_batch = np.maximum(counts, 1) * settings.batch_size / len(data.labels)
        self._log_inclusion = np.log(-np.expm1(-per_batch)).astype(np.float32)
        self._frequent = np.arange(min(len(SPECIALS) + (settings.shortlist or 0), len(counts)))
        self._log_inclusion[self._frequent] = 0

    def __len__(self) -> int:
        """Batches in one pass over the data."""
        return len(self._plan)

    def at(self, step: int) -> Batch:
        turn, position = divmod(step, len(self))
        turn = turn if self.settings.reshuffle else 0
        if turn != self._planned:
            self._planned, self._plan = turn, self._make_plan(turn)
        rows = self._plan[position]
        lengths = self.lengths[rows]
        present = np.arange(max(lengths.max(), self.data.min_width)) < lengths[:, None]
        words = np.full(present.shape, PAD, dtype=np.int64)
        words[present] = self.data.sentences.take(rows).ids
        random = self._random(turn, position + 1)
        source = self._add_noise(words, present, random)
        # A decoder that has only been fed the true words loses its place after changing one.
        replaced = present & (random.random(words.shape) < self.settings.decoder_noise)
        previous = np.where(replaced, random.choice(words[present], words.shape), words)
        shortlist = log_inclusion = None
        if self.settings.shortlist is not None:
            listed = np.union1d(self._frequent, words)
            listed = np.pad(listed, (0, -len(listed) % _SHORTLIST_STEP), "edge")
            shortlist = self._tensor(listed)
            log_inclusion = self._tensor(self._log_inclusion[listed])
        return Batch(
            source=self._tensor(source),
            inputs=self._tensor(np.pad(previous, ((0, 0), (1, 0)), constant_values=GO)),
            targets=with_eos(self._tensor(words)),
            labels=self._tensor(self.data.labels[rows].astype(np.float32)),
            shortlist=shortlist,
            log_inclusion=log_inclusion,
        )

    def _make_plan(self, turn: int) -> list[np.ndarray]:
        """The rows of each batch in one pass."""
        random, size = self._random(turn, 0), self.settings.batch_size
        labels = self.data.labels
        if self.settings.batching == "shuffled":
            return np.split(random.permutation(len(labels)), range(size, len(labels), size))
        classes = [random.permutation(np.flatnonzero(labels == k)) for k in (0, 1)]
        if self.settings.batching == "paired":
            larger = max(map(len, classes))
            pairs = np.stack([self._by_length(np.resize(rows, larger)) for rows in classes])
        else:
            pairs = np.stack([self._matched(self._by_length(rows)) for rows in classes])
        starts = random.permutation(np.arange(0, pairs.shape[1], size // 2))
        return [pairs[:, start : start + size // 2].ravel() for start in starts]

    def _by_length(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.argsort(self.lengths[rows], kind="stable")]

    def _matched(self, rows: np.ndarray) -> np.ndarray:
        """Draw from one class's sorted rows so that their lengths follow the whole corpus's.

        A critic can then tell the classes apart neither by length nor by padding.
        """
        wanted, lengths = np.sort(self.lengths)[::2], self.lengths[rows]
        first, end = lengths.searchsorted(wanted, "left"), lengths.searchsorted(wanted, "right")
        places = first + np.arange(len(wanted)) % np.maximum(end - first, 1)
        return rows[np.minimum(places, len(rows) - 1)]

    def _add_noise(
        self, words: np.ndarray, present: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Blank some words, and move each by at most `word_shuffle` places."""
        blanked = present & (random.random(words.shape) < self.settings.word_dropout)
        jitter = random.random(words.shape) * (self.settings.word_shuffle + 1)
        places = np.where(present, np.arange(words.shape[1]) + jitter, np.inf)
        return np.take_along_axis(np.where(blanked, UNK, words), places.argsort(1), 1)

    def _random(self, turn: int, position: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, self.stream, turn, position])

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.device)
