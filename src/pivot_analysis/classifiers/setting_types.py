"""The types of model settings. Each carries the JSON schema that checks it in the config."""

from collections.abc import Mapping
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
