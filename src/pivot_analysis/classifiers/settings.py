"""The baselines' settings under each recipe, in types that carry their schema for the config.

docs/baselines.md explains every one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from pivot_analysis.errors import InputError

Switch = Annotated[bool, {"type": "boolean"}]
Whole = Annotated[int, {"type": "integer", "minimum": 0}]
Count = Annotated[int, {"type": "integer", "minimum": 1}]
Limit = Annotated[int | None, {"type": ["integer", "null"], "minimum": 1}]
Weight = Annotated[float, {"type": "number", "minimum": 0}]
Positive = Annotated[float, {"type": "number", "exclusiveMinimum": 0}]
Fraction = Annotated[float, {"type": "number", "minimum": 0, "exclusiveMaximum": 1}]
Widths = Annotated[
    tuple[int, ...], {"type": "array", "minItems": 1, "items": {"type": "integer", "minimum": 1}}
]


def config_schema(settings: type, without: str = "") -> dict[str, Any]:
    """The JSON schema of a settings class. Only fields that carry a schema can be configured."""
    properties = {
        name: hint.__metadata__[0]
        for name, hint in get_type_hints(settings, include_extras=True).items()
        if hasattr(hint, "__metadata__") and name != without
    }
    return {"type": ["object", "null"], "additionalProperties": False, "properties": properties}


def converted(settings: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Values from JSON or YAML in the types of a settings class, so that 1 and 1.0 are the same."""
    hints = get_type_hints(settings)
    if unknown := sorted(set(values) - set(hints)):
        raise InputError(f"The model has no setting {unknown[0]!r}.")
    casts = {int: int, int | None: int, float: float, float | None: float}

    def convert(hint: Any, value: Any) -> Any:
        if hint == tuple[int, ...]:
            return tuple(map(int, value))
        return casts[hint](value) if hint in casts and value is not None else value

    return {name: convert(hints[name], value) for name, value in values.items()}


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
    values = {**_RECIPES[recipe][model], **(overrides or {})}
    return settings(model, recipe, **converted(settings, values))
