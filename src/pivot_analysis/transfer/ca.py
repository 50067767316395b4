"""CA: the cross-aligned autoencoder of Shen et al. (2017)."""

from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor, nn

from pivot_analysis.transfer.batches import Batch
from pivot_analysis.transfer.generator import Encoding, Generator
from pivot_analysis.transfer.layers import TextCNN, binary_loss, linear
from pivot_analysis.transfer.learner import Learner
from pivot_analysis.transfer.settings import Settings
from pivot_analysis.transfer.training_set import TrainingSet


class CAGenerator(Generator):
    """The encoder starts from the label and reads backwards. There is no attention."""

    def __init__(self, n_words: int, settings: Settings) -> None:
        super().__init__(n_words, settings)
        self.encoder_style = linear(1, settings.style_size)

    def encode(self, source: Tensor, labels: Tensor) -> Encoding:
        style = self.encoder_style(labels[:, None])
        state = nn.functional.pad(style, (0, self.settings.content_size))
        _, final = self.encoder(self.drop(self.words.embed(source.flip(1))), state[None])
        return Encoding(self.content_of(final[0]))

    def start(self, encoding: Encoding, labels: Tensor) -> Tensor:
        return torch.cat([self.style(labels[:, None]), encoding.content], -1)

    def read_out(self, states: Tensor, encoding: Encoding) -> Tensor:
        return self.words.features(self.drop(states))


class Pass(NamedTuple):
    """One forward pass. `real[k]` and `fake[k]` are state sequences in the style of class k."""

    reconstruction: Tensor
    real: tuple[Tensor, ...]
    fake: tuple[Tensor, ...]


class CALearner(Learner):
    """Each step updates both discriminators, then the generator, behind the loss gate."""

    def __init__(self, data: TrainingSet, settings: Settings, device: torch.device) -> None:
        discriminators: list[nn.Module] = [
            TextCNN(settings.hidden_size, settings, pad=False, leak=0.01, bias=True) for _ in (0, 1)
        ]
        super().__init__(CAGenerator(len(data.vocabulary), settings), discriminators, data, device)

    def update(self, step: int, style_weight: float, temperature: float) -> dict[str, float]:
        batch, settings = self.batches.at(step), self.settings
        if not style_weight:
            loss = self._forward(batch, None).reconstruction
            self.optimiser.minimise(loss)
            return {"reconstruction": loss.item()}

        shared = self._forward(batch, temperature) if settings.single_pass else None
        critic_losses = [self._update_discriminator(k, batch, temperature, shared) for k in (0, 1)]
        is_open = max(critic_losses) < settings.gate
        forward = shared or self._forward(batch, temperature if is_open else None)
        losses = {"critic": sum(critic_losses) / 2, "gate": float(is_open)}
        if is_open:
            fooled = [binary_loss(self.critics[k](forward.fake[k]), 1.0) for k in (0, 1)]
            style = fooled[0] + fooled[1]
            losses["style"] = style.item()
            total = forward.reconstruction + style_weight * style
            self.optimiser.minimise(total, settings.clip_norm)
        else:
            self.optimiser.minimise(forward.reconstruction)
        return losses | {"reconstruction": forward.reconstruction.item()}

    def _update_discriminator(
        self, k: int, batch: Batch, temperature: float, shared: Pass | None
    ) -> float:
        with torch.no_grad():
            forward = shared or self._forward(batch, temperature)
            states = torch.cat([forward.real[k], forward.fake[k]])
        real, fake = self.critics[k](states).chunk(2)
        loss = binary_loss(real, 1.0) + binary_loss(fake, 0.0)
        self.critic_optimisers[k].minimise(loss)
        return loss.item()

    def _forward(self, batch: Batch, temperature: float | None) -> Pass:
        """Reconstruct the batch and, given a temperature, rewrite it too."""
        generator = self.generator
        choices = generator.words.choices(batch.shortlist)
        encoding = generator.encode(batch.source, batch.labels)
        start = generator.start(encoding, batch.labels)
        per_word, states = generator.reconstruct(batch, encoding, start, choices)
        reconstruction = per_word.sum(1).mean()
        if temperature is None:
            return Pass(reconstruction, (), ())
        flipped = generator.start(encoding, 1 - batch.labels)
        run = islice(generator.free_run(encoding, flipped, choices, temperature), states.shape[1])
        real = torch.cat([start[:, None], states], 1)
        fake = torch.stack([flipped, *(state for _, state in run)], 1)
        return Pass(reconstruction, real.chunk(2), fake.chunk(2)[::-1])
