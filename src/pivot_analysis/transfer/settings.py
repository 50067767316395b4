"""The settings of CG and CA at each size. docs/transfer.md explains every one."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from pivot_analysis.errors import InputError

MODELS = ("cg", "ca")
SIZES = ("small", "paper")


@dataclass(frozen=True)
class Settings:
    """Everything that shapes one run. The defaults are those of CG's released code."""

    model: str = "cg"
    seed: int = 0
    # Data
    min_count: int = 5
    max_words: int | None = None
    max_length: int | None = None
    batch_size: int = 64
    batching: str = "shuffled"
    reshuffle: bool = True
    word_shuffle: int = 0
    word_dropout: float = 0.0
    # Generator
    embedding_size: int = 100
    style_size: int = 200
    content_size: int = 500
    attention_size: int = 700
    dropout: float = 0.5
    content_noise: float = 0.0
    tied_output: bool = False
    shortlist: int | None = None
    # Critic: CG's classifier, or each of CA's discriminators
    filter_widths: tuple[int, ...] = (3, 4, 5)
    filters: int = 128
    critic_dropout: float = 0.5
    critic_learning_rate: float = 5e-4
    # Schedule
    epochs: int = 12
    warmup_epochs: int = 10
    epoch_steps: int | None = None
    learning_rate: float = 5e-4
    beta1: float = 0.9
    clip_norm: float | None = None
    mixed_precision: bool = True
    # After the warm-up
    style_weight: float = 0.1
    temperature: float = 0.5
    temperature_decay: float = 0.5
    gate: float = 1.2
    rate_start: float = 1.0
    rate_end: float = 1.0
    single_pass: bool = False
    # Checks on dev
    checks_per_epoch: int = 4
    dev_sentences: int = 2000
    # After training
    min_success: float = 0.87
    beam: int = 1
    test_sentences: int | None = None

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InputError(f"Unknown transfer model {self.model!r}: choose cg or ca.")
        if not 0 <= self.warmup_epochs < self.epochs:
            raise InputError(
                f"{self.model}: warmup_epochs ({self.warmup_epochs}) must be at least 0 and "
                f"less than epochs ({self.epochs})."
            )
        if self.model == "ca" and self.batching == "shuffled":
            raise InputError("ca: the discriminators need batching to be paired or matched.")
        if self.batching != "shuffled" and self.batch_size % 2:
            raise InputError(f"{self.model}: {self.batching} batching needs an even batch_size.")

    @property
    def hidden_size(self) -> int:
        return self.style_size + self.content_size

    def shaping(self, warmup: bool = False) -> dict[str, Any]:
        """The settings that can change the weights, in the whole run or in its warm-up."""
        idle = ["min_success", "beam", "test_sentences"]
        if warmup:
            idle += ["epochs", "style_weight", "temperature", "temperature_decay", "gate"]
            idle += ["rate_start", "rate_end", "single_pass"]
        if warmup and self.model == "ca":
            idle += ["critic_dropout", "critic_learning_rate"]
        return {name: value for name, value in asdict(self).items() if name not in idle}


_PAPER_CA: dict[str, Any] = {
    "batch_size": 128,
    "batching": "paired",
    "reshuffle": False,
    "word_shuffle": 3,
    "filter_widths": (1, 2, 3, 4, 5),
    "epochs": 20,
    "warmup_epochs": 0,
    "beta1": 0.5,
    "clip_norm": 30.0,
    "style_weight": 1.0,
    "temperature": 0.1,
    "temperature_decay": 1.0,
    "checks_per_epoch": 2,
    "min_success": 0.72,
}
_SMALL: dict[str, Any] = {
    "min_count": 2,
    "max_words": 8000,
    "batch_size": 64,
    "batching": "matched",
    "reshuffle": True,
    "embedding_size": 128,
    "tied_output": True,
    "shortlist": 500,
    "filter_widths": (1, 2, 3),
    "filters": 64,
    "critic_learning_rate": 1e-3,
    "epoch_steps": 250,
    "learning_rate": 3e-3,
    "beta1": 0.9,
    "mixed_precision": False,
    "temperature_decay": 1.0,
    "single_pass": True,
    "checks_per_epoch": 1,
    "test_sentences": 10_000,
}
_SMALL_CG: dict[str, Any] = {
    "style_size": 32,
    "content_size": 96,
    "attention_size": 64,
    "dropout": 0.2,
    "clip_norm": 5.0,
    "epochs": 15,
    "warmup_epochs": 6,
    "rate_start": 0.3,
    "rate_end": 0.05,
}
_SMALL_CA: dict[str, Any] = {
    "style_size": 192,
    "content_size": 64,
    "content_noise": 0.6,
    "dropout": 0.0,
    "critic_dropout": 0.2,
    "word_shuffle": 0,
    "word_dropout": 0.1,
    "epochs": 27,
    "warmup_epochs": 20,
    "style_weight": 0.08,
    "rate_start": 0.4,
    "rate_end": 0.05,
}
_PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    ("cg", "paper"): {},
    ("ca", "paper"): _PAPER_CA,
    ("cg", "small"): _SMALL | _SMALL_CG,
    ("ca", "small"): _PAPER_CA | _SMALL | _SMALL_CA,
}


def get_settings(model: str, size: str = "small", **overrides: Any) -> Settings:
    """The settings of `model` at `size`, with any of them overridden by name."""
    if (model, size) not in _PRESETS:
        raise InputError(
            f"No transfer model {model!r} of size {size!r}: the models are "
            f"{', '.join(MODELS)} and the sizes {', '.join(SIZES)}."
        )
    return settings_from({**_PRESETS[model, size], **overrides, "model": model})


def settings_from(values: Mapping[str, Any]) -> Settings:
    """Settings from plain values, as JSON or YAML holds them."""
    if unknown := sorted(set(values) - {field.name for field in fields(Settings)}):
        raise InputError(f"Unknown transfer setting: {', '.join(unknown)}.")
    return Settings(**{name: _typed(name, value) for name, value in values.items()})


def _typed(name: str, value: Any) -> Any:
    """One spelling for each value, since checkpoints are found by their settings: 1 is 1.0."""
    kind = Settings.__annotations__[name]
    if value is None or kind in (str, bool):
        return value
    if name == "filter_widths":
        return tuple(map(int, value))
    return float(value) if kind in (float, float | None) else int(value)
