"""The settings of each baseline under each recipe. docs/baselines.md explains every one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pivot_analysis.classifiers.setting_types import (
    Count,
    Fraction,
    Limit,
    Positive,
    Weight,
    Widths,
    converted,
)


@dataclass(frozen=True)
class Settings:
    """What both baselines have. The defaults here and in the subclasses are `converged`'s."""

    architecture: str
    recipe: str
    epochs: Count
    """The most epochs to train for."""
    batch_size: Count
    """The largest batch. A small corpus gets smaller ones, so that an epoch has `min_steps`."""
    learning_rate: Positive
    min_steps: int
    check_sentences: Limit
    """Dev is checked after each epoch, and within an epoch after at most this many sentences."""
    patience: Limit = 2
    """Stop after this many checks without gain on dev. None trains on and keeps the last model."""
    optimizer: str = "adagrad"
    max_sentences: Annotated[int | None, {"type": ["integer", "null"], "minimum": 100}] = None
    min_count: Count = 1
    """Words that occur less often in training are ignored."""
    max_words: Limit = None
    """Only this many of the most frequent words are kept."""


@dataclass(frozen=True)
class LogisticSettings(Settings):
    epochs: Count = 30
    batch_size: Count = 4096
    learning_rate: Positive = 0.5
    min_steps: int = 50
    check_sentences: Limit = 2_000_000
    l2: Weight = 1.0
    """The penalty against the summed loss: scikit-learn's 1 / C."""


@dataclass(frozen=True)
class CnnSettings(Settings):
    epochs: Count = 15
    batch_size: Count = 512
    learning_rate: Positive = 0.02
    min_steps: int = 100
    check_sentences: Limit = 250_000
    max_words: Limit = 100_000
    min_count: Count = 2
    dimensions: Count = 300
    widths: Widths = (3, 4, 5)
    filters: Count = 100
    dropout: Fraction = 0.5
    max_length: Count = 256


ARCHITECTURES: dict[str, type[Settings]] = {"logistic": LogisticSettings, "cnn": CnnSettings}
# Fu et al.'s released code trains one Keras layer, or the CNN, for five epochs on a sample.
_AUTHORS = {
    "epochs": 5,
    "patience": None,
    "batch_size": 200,
    "min_steps": 1,
    "optimizer": "adam",
    "max_sentences": 80_000,
    "min_count": 5,
}
_RECIPES: dict[str, dict[str, dict[str, Any]]] = {
    "converged": {"logistic": {}, "cnn": {}},
    "authors": {
        "logistic": _AUTHORS | {"learning_rate": 1e-3, "l2": 0.0},
        "cnn": _AUTHORS | {"learning_rate": 1e-4},
    },
}


def get_settings(
    model: str, recipe: str = "converged", overrides: Mapping[str, Any] | None = None
) -> Settings:
    """The settings of `logistic` or `cnn` under a recipe, with any of them overridden by name."""
    settings = ARCHITECTURES[model]
    return settings(
        model, recipe, **converted(settings, {**_RECIPES[recipe][model], **(overrides or {})})
    )
