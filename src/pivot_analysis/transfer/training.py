"""The training loop of CG and CA."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from pivot_analysis.classifiers.device import fast_products, seed_torch
from pivot_analysis.errors import PivotError
from pivot_analysis.transfer.ca import CALearner
from pivot_analysis.transfer.cg import CGLearner
from pivot_analysis.transfer.checkpoints import Check, Phase
from pivot_analysis.transfer.decoding import decode
from pivot_analysis.transfer.learner import Learner
from pivot_analysis.transfer.settings import Settings
from pivot_analysis.transfer.training_set import TrainingSet

MIN_TEMPERATURE = 0.001
MAX_PASSES = 2
"""An epoch of `epoch_steps` ends early once it has been this often through a small corpus."""
Progress = Callable[[Check, int], None]
"""Called with each new check once it is saved, and with the total number of steps."""


@dataclass
class Schedule:
    """The learning rate, the style loss and the checks over the steps, which count from 0."""

    settings: Settings
    epoch_steps: int

    @property
    def warmup_steps(self) -> int:
        return self.settings.warmup_epochs * self.epoch_steps

    @property
    def steps(self) -> int:
        return self.settings.epochs * self.epoch_steps

    def checks(self) -> list[int]:
        """After how many steps each check falls. Every epoch ends with one."""
        per_epoch = self.settings.checks_per_epoch
        marks = range(1, self.settings.epochs * per_epoch + 1)
        return sorted({math.ceil(mark * self.epoch_steps / per_epoch) for mark in marks})

    def at(self, step: int) -> tuple[float, float, float]:
        """The generator's learning rate, the weight of the style loss, and the temperature."""
        settings, done = self.settings, step - self.warmup_steps
        if done < 0:
            return settings.learning_rate, 0.0, 1.0
        share = done / (self.steps - self.warmup_steps)
        factor = settings.rate_start + share * (settings.rate_end - settings.rate_start)
        temperature = settings.temperature * settings.temperature_decay ** (
            done // self.epoch_steps
        )
        return (
            settings.learning_rate * factor,
            settings.style_weight,
            max(temperature, MIN_TEMPERATURE),
        )


def _seed(seed: int, step: int, device: torch.device) -> None:
    seed_torch(int(np.random.SeedSequence([seed, step]).generate_state(1)[0]), device)


def build_learner(data: TrainingSet, settings: Settings, device: torch.device) -> Learner:
    _seed(settings.seed, 0, device)
    return (CGLearner if settings.model == "cg" else CALearner)(data, settings, device)


def train(
    data: TrainingSet,
    settings: Settings,
    checkpoints: Path,
    device: torch.device,
    progress: Progress | None = None,
) -> tuple[list[Check], Phase]:
    """Train, or resume from what `checkpoints` holds for these settings and this data.

    Every step is seeded by its number, so a resumed run equals an uninterrupted one. Runs that
    differ only after the warm-up share it. Returns every check, and the phase after the warm-up,
    which holds the generators to choose from.
    """
    digest = data.digest()
    warmup = Phase(
        checkpoints, "warmup", {"data": digest, **settings.affecting_weights(warmup=True)}
    )
    style = Phase(checkpoints, "style", {"data": digest, **settings.affecting_weights()})
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        learner = build_learner(data, settings, device)
        one_pass = len(learner.batches)
        schedule = Schedule(settings, min(settings.epoch_steps or one_pass, MAX_PASSES * one_pass))
        reached = 0
        if saved := style.read_state() or warmup.read_state():
            reached = saved[0]
            learner.load_state_dict(saved[1])
        checks: list[Check] = []
        for step in schedule.checks():
            phase = warmup if step <= schedule.warmup_steps else style
            if step <= reached:
                checks.append(phase.read_check(step))
                continue
            checks.append(_advance(learner, schedule, checks[-1] if checks else None, step))
            phase.save(checks[-1], learner.state_dict(), learner.generator.state_dict())
            if progress:
                progress(checks[-1], schedule.steps)
    return checks, style


def _advance(learner: Learner, schedule: Schedule, last: Check | None, stop: int) -> Check:
    """Train from the last check to step `stop`, then rewrite the dev sample."""
    last = last or Check(0, True, {}, [], 0.0, 0.0)
    began, cpu_began = time.perf_counter(), time.process_time()
    losses = defaultdict(list)
    learner.generator.train()
    for step in range(last.step, stop):
        _seed(learner.settings.seed, step + 1, learner.device)
        rate, style_weight, temperature = schedule.at(step)
        learner.optimiser.set_rate(rate)
        precision = torch.autocast(learner.device.type, torch.float16, enabled=learner.mixed)
        with precision, fast_products(learner.device):
            for name, loss in learner.update(step, style_weight, temperature).items():
                losses[name].append(loss)
    # Under mixed precision a step may overflow and be skipped; only the weights tell of divergence.
    if not all(values.isfinite().all() for values in learner.generator.parameters()):
        raise PivotError(f"Training diverged before step {stop}: lower learning_rate.")
    data = learner.data
    sources = [data.vocabulary.encode(text.split()) for text in data.dev_texts]
    written = decode(learner.generator, sources, (1 - data.dev_labels).tolist(), data.max_length)
    return Check(
        step=stop,
        warmup=stop <= schedule.warmup_steps,
        losses={
            n: fmean(kept) for n, v in losses.items() if (kept := list(filter(math.isfinite, v)))
        },
        outputs=[" ".join(data.vocabulary.decode(ids)) for ids in written],
        seconds=last.seconds + time.perf_counter() - began,
        cpu_seconds=last.cpu_seconds + time.process_time() - cpu_began,
    )
