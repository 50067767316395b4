"""Adam with clipping and mixed precision, whose whole state is a dictionary of tensors."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn


class Optimiser:
    """Updates one module, and leaves no gradient on any other."""

    def __init__(self, module: nn.Module, rate: float, beta1: float, mixed: bool) -> None:
        self.parameters = list(module.parameters())
        self.device = self.parameters[0].device.type
        self.adam = torch.optim.Adam(self.parameters, rate, betas=(beta1, 0.999), fused=True)
        self.scaler = torch.amp.GradScaler(self.device, enabled=mixed)

    def set_rate(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate

    def minimise(self, loss: Tensor, clip_norm: float | None = None) -> None:
        with torch.autocast(self.device, enabled=False):
            self.scaler.scale(loss).backward(inputs=self.parameters)
            if clip_norm is not None:
                self.scaler.unscale_(self.adam)
                nn.utils.clip_grad_norm_(self.parameters, clip_norm, foreach=True)
            self.scaler.step(self.adam)
            self.scaler.update()
        self.adam.zero_grad()
        torch.clear_autocast_cache()  # it holds half-precision copies of the old weights

    def state_dict(self) -> dict[str, Tensor]:
        state = {
            f"{index}.{name}": values
            for index, moments in self.adam.state_dict()["state"].items()
            for name, values in moments.items()
        }
        return state | {f"scaler.{k}": torch.tensor(v) for k, v in self.scaler.state_dict().items()}

    def load_state_dict(self, tensors: Mapping[str, Tensor]) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, values in tensors.items():
            owner, name = key.split(".")
            parts.setdefault(owner, {})[name] = values
        if scaler := parts.pop("scaler", None):
            self.scaler.load_state_dict({name: value.item() for name, value in scaler.items()})
        moments = {int(index): part for index, part in parts.items()}
        self.adam.load_state_dict(self.adam.state_dict() | {"state": moments})
