"""What each baseline is trained with."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from pivot_analysis.errors import InputError


@dataclass(frozen=True)
class Settings:
    architecture: str
    recipe: str
    epochs: int
    """The most epochs to train for."""
    patience: int | None
    """Stop after this many epochs without gain on dev. None trains on and keeps the last epoch."""
    batch_size: int
    """The largest batch. With `min_steps`, a small corpus gets smaller ones."""
    learning_rate: float
    optimizer: str = "adagrad"
    min_steps: int = 1
    max_sentences: int | None = None
    min_count: int = 1
    """Words that occur less often in training are ignored."""


@dataclass(frozen=True)
class LogisticSettings(Settings):
    l2: float = 1.0
    """The penalty against the summed loss: scikit-learn's 1 / C."""


@dataclass(frozen=True)
class CnnSettings(Settings):
    dimensions: int = 300
    widths: tuple[int, ...] = (3, 4, 5)
    filters: int = 100
    dropout: float = 0.5
    max_length: int = 256


# Fu et al.'s released code trains one Keras layer, or the CNN, for five epochs on a sample.
_AUTHORS: dict[str, Any] = {
    "recipe": "authors",
    "epochs": 5,
    "patience": None,
    "batch_size": 200,
    "optimizer": "adam",
    "max_sentences": 80_000,
    "min_count": 5,
}
_DEFAULTS = [
    LogisticSettings(
        "logistic",
        "converged",
        epochs=30,
        patience=2,
        batch_size=4096,
        min_steps=50,
        learning_rate=0.5,
    ),
    CnnSettings(
        "cnn",
        "converged",
        epochs=15,
        patience=2,
        batch_size=512,
        min_steps=100,
        learning_rate=0.02,
        min_count=2,
    ),
    LogisticSettings("logistic", learning_rate=1e-3, l2=0.0, **_AUTHORS),
    CnnSettings("cnn", learning_rate=1e-4, **_AUTHORS),
]
MODELS = ("logistic", "cnn", "logistic_capped")
RECIPES = ("converged", "authors")


def get_settings(
    model: str, recipe: str = "converged", overrides: Mapping[str, Any] | None = None
) -> Settings:
    """The settings of `model`. `logistic_capped` is `logistic` under the authors' recipe."""
    for kind, name, known in (("baseline", model, MODELS), ("recipe", recipe, RECIPES)):
        if name not in known:
            raise InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
    wanted = ("logistic", "authors") if model == "logistic_capped" else (model, recipe)
    settings = next(each for each in _DEFAULTS if (each.architecture, each.recipe) == wanted)
    changeable = {field.name for field in fields(settings)} - {"architecture", "recipe"}
    if unknown := sorted(set(overrides or {}) - changeable):
        raise InputError(f"The {model} baseline has no setting {unknown[0]!r}.")
    return replace(settings, **(overrides or {}))
