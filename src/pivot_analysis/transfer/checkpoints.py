"""Checkpoints: a folder for each phase of training, named by a digest of its settings and data."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from pivot_analysis.errors import InputError
from pivot_analysis.storage import atomic_path, read_versioned, write_versioned

FORMAT_VERSION = 1


def write_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    """Write safetensors atomically. The copies free a GPU's GRU weights from their one buffer."""
    copies = {name: values.detach().to("cpu", copy=True) for name, values in tensors.items()}
    with atomic_path(path) as partial:
        partial.write_bytes(save(copies, {"version": str(FORMAT_VERSION)}))


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return {name: values.clone() for name, values in load_file(path).items()}
    except (OSError, SafetensorError) as error:
        raise InputError(
            f"Cannot read the weights {path} ({error}). Delete their folder and train again."
        ) from error


@dataclass
class Check:
    """A point in training: the mean losses since the last one, and the rewrites of dev."""

    step: int
    warmup: bool
    losses: dict[str, float]
    outputs: list[str]
    seconds: float  # wall time since training began
    cpu_seconds: float


class Phase:
    """The warm-up, or the training after it. The state is saved last, after its check."""

    def __init__(self, root: Path, name: str, key: Mapping[str, Any]) -> None:
        self.key = {**key, "checkpoint_version": FORMAT_VERSION}
        digest = hashlib.sha256(json.dumps(self.key, sort_keys=True).encode()).hexdigest()
        self.folder = root / f"{name}-{digest[:12]}"

    def read_state(self) -> tuple[int, dict[str, Tensor]] | None:
        """The step reached and the learner's state then, if any was saved."""
        path = self.folder / "state.safetensors"
        if not path.exists():
            return None
        state = read_tensors(path)
        return int(state.pop("step")), state

    def read_check(self, step: int) -> Check:
        path = self.folder / f"check-{step}.json"
        return Check(**read_versioned(path, "transfer-check", FORMAT_VERSION))

    def read_weights(self, step: int) -> dict[str, Tensor]:
        return read_tensors(self.folder / f"generator-{step}.safetensors")

    def save(self, check: Check, state: dict[str, Tensor], weights: Mapping[str, Tensor]) -> None:
        """Save a check. The generator is kept at each check that could be chosen."""
        folder, step = self.folder, check.step
        write_versioned(folder / "key.json", "transfer-key", FORMAT_VERSION, self.key)
        write_versioned(
            folder / f"check-{step}.json", "transfer-check", FORMAT_VERSION, asdict(check)
        )
        if not check.warmup:
            write_tensors(folder / f"generator-{step}.safetensors", weights)
        write_tensors(folder / "state.safetensors", state | {"step": torch.tensor(step)})
