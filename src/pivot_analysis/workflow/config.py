"""Checking the workflow's config, and reading one dataset's settings from it."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from pivot_analysis.errors import InputError

Config = Mapping[str, Any]

# Sections that a dataset can override under `datasets.<name>.<section>`.
PER_DATASET = ("pivots", "baselines", "audit", "study", "transfer", "evaluation")
# These files list top-level keys. Every other one describes the section it is named after.
_TOP_LEVEL = ("general", "sources")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_schema(folder: Path) -> dict[str, Any]:
    """The schema of the whole config, put together from one file per section."""
    properties: dict[str, Any] = {}
    for path in sorted(folder.glob("*.yaml")):
        schema = yaml.load(path.read_bytes(), _LOADER)
        if path.stem in _TOP_LEVEL:
            properties |= schema.get("properties", schema)
        else:
            properties[path.stem] = schema
    return {"type": "object", "properties": properties, "additionalProperties": False}


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest of the `known` names, or lists them."""
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Known: {', '.join(names)}."


def _validate(value: Any, schema: Config, prefix: tuple[str, ...] = ()) -> None:
    errors = list(jsonschema.Draft202012Validator(schema).iter_errors(value))
    typos = [error for error in errors if error.validator == "additionalProperties"]
    error = jsonschema.exceptions.best_match(typos or errors)
    if error is None:
        return
    path = [*prefix, *map(str, error.absolute_path)]
    if error.validator == "additionalProperties":
        known = dict(error.schema).get("properties", {})  # type: ignore[arg-type]
        key = str(next(key for key in error.instance if key not in known))  # type: ignore[attr-defined]
        raise InputError(f"unknown key '{'.'.join([*path, key])}'. {suggestion(key, known)}")
    raise InputError(f"'{'.'.join(path)}': {' '.join(error.message.split())[:200]}.")


def check_config(config: Config, schemas: Path) -> None:
    """Raise a one-line error that names the first key that is unknown or has a bad value."""
    schema = load_schema(schemas)
    _validate(config, schema)
    for name, entry in config["datasets"].items():
        for section in PER_DATASET:
            if entry and section in entry:
                merged = dataset_settings(config, name, section)
                _validate(merged, schema["properties"][section], ("datasets", name, section))
    for name in _names(config["include"]):
        if name not in config["datasets"]:
            raise InputError(
                f"'include': no dataset '{name}'. {suggestion(name, config['datasets'])}"
            )


def _names(value: str | list[str] | None) -> list[str]:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value or []


def included_datasets(config: Config) -> list[str]:
    """The datasets to run: those under `include`, or all of them."""
    wanted = _names(config["include"])
    return [name for name in config["datasets"] if not wanted or name in wanted]


def _merged(base: Config, changes: Config) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if both else value
    return merged


def dataset_settings(config: Config, dataset: str, section: str) -> dict[str, Any]:
    """A section of the config with one dataset's overrides applied."""
    return _merged(config[section], (config["datasets"].get(dataset) or {}).get(section) or {})


def dataset_seed(config: Config, dataset: str) -> int:
    """One dataset's seed."""
    return int((config["datasets"].get(dataset) or {}).get("seed", config["seed"]))
