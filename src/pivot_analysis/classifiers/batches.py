"""Sentences kept on the device as ids and offsets, and batches of them."""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pivot_analysis.corpus.corpus import Sentences

Rows = NDArray[np.int64]
BATCHES_PER_POOL = 4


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
