"""A generator, its critics and their optimisers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from pivot_analysis.transfer.batches import Batches
from pivot_analysis.transfer.generator import Generator
from pivot_analysis.transfer.optimiser import Optimiser
from pivot_analysis.transfer.training_set import TrainingSet


def uses_mixed_precision(requested: bool, device: torch.device) -> bool:
    """Half precision is faster only on a GPU."""
    return requested and device.type == "cuda"


class Learner(ABC):
    """The models and optimisers of one run. Subclasses define a training step."""

    def __init__(
        self,
        generator: Generator,
        critics: list[nn.Module],
        data: TrainingSet,
        device: torch.device,
    ) -> None:
        self.settings = settings = generator.settings
        self.data, self.device = data, device
        self.generator = generator.to(device)
        self.critics = nn.ModuleList(critics).to(device)
        self.batches = Batches(data, settings, device)
        self.mixed = uses_mixed_precision(settings.mixed_precision, device)
        self.optimiser = Optimiser(generator, settings.learning_rate, settings.beta1, self.mixed)
        self.critic_optimisers = [
            Optimiser(critic, settings.critic_learning_rate, settings.beta1, self.mixed)
            for critic in critics
        ]

    @abstractmethod
    def update(self, step: int, style_weight: float, temperature: float) -> dict[str, float]:
        """Train on one batch, and return its losses."""

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{owner}/{name}": values
            for owner, part in self._parts().items()
            for name, values in part.state_dict().items()
        }

    def load_state_dict(self, tensors: Mapping[str, Tensor]) -> None:
        for owner, part in self._parts().items():
            prefix = f"{owner}/"
            part.load_state_dict(
                {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
            )

    def _parts(self) -> dict[str, nn.Module | Optimiser]:
        optimisers = [self.optimiser, *self.critic_optimisers]
        parts: dict[str, nn.Module | Optimiser] = {f"adam{i}": o for i, o in enumerate(optimisers)}
        return parts | {"generator": self.generator, "critics": self.critics}
