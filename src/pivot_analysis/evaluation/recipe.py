"""A set of scorers as data: a scorer for each of Pang's three aspects, and how they combine."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml

from pivot_analysis.errors import InputError
from pivot_analysis.messages import listing, quoted
from pivot_analysis.storage import StrPath

ASPECTS = ("style", "similarity", "fluency")
JOINTS = ("product", "geometric-mean", "mean", "minimum")
BLEND_PARTS = ("chrf", "cosine", "facts", "length", "sts", "entails", "entailed")
_FOLDER = Path(__file__).parent / "recipes"
SHIPPED = tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))

Classify = Callable[[list[str]], Any]


class _Kind(NamedTuple):
    """A kind's keys, the network that its `model` is, and its aspect if it suits only one."""

    required: str
    optional: str
    network: str = ""
    aspect: str = ""


_KINDS = {
    "classifier": _Kind("model", "value label labels target", "classifier"),
    "embedding": _Kind("model", "against", "encoder"),
    "cross-encoder": _Kind("model", "against label", "cross-encoder"),
    "chrf": _Kind("", "against"),
    "bleu": _Kind("", "against"),
    "column": _Kind("name", ""),
    "perplexity": _Kind("", "model text", "language model", "fluency"),
    "panel": _Kind("", "model labels text judge", "classifier", "style"),
    "content": _Kind("", "model", "encoder", "similarity"),
    "blend": _Kind("model weights", "sts nli", "encoder", "similarity"),
}
_CHOICES = {
    "value": ("probability", "decision"),
    "against": ("source", "references"),
    "text": ("written", "normalised", "characters"),
    "judge": ("corpus", "panel", "model"),
}
_TYPES: dict[str, Any] = {"label": str | int, "labels": dict, "weights": dict, "max_tokens": int}


class ModelUse(NamedTuple):
    """A pretrained model, and the kind of network as which it is run."""

    network: str
    name: str
    revision: str | None = None
    max_tokens: int | None = None
    reads_all: bool = False
    """Whether a text beyond the model's limit is read in pieces, and not cut."""


@dataclass(frozen=True)
class Scorer:
    """The scorer of one aspect. docs/recipes.md describes the keys."""

    kind: str
    model: str | Classify | None = None
    revision: str | None = None
    max_tokens: int | None = None
    value: str = "probability"
    label: str | int | None = None
    labels: Mapping[str, str] | None = None
    target: str | None = None
    against: str = "source"
    name: str | None = None
    text: str | None = None
    judge: str = "corpus"
    sts: str | None = None
    nli: str | None = None
    weights: Mapping[str, Mapping[str, float]] | None = None

    @property
    def use(self) -> ModelUse | None:
        """Its pretrained model, if it has one."""
        if not isinstance(self.model, str):
            return None
        network = _KINDS[self.kind].network
        return ModelUse(network, self.model, self.revision, self.max_tokens, self.is_own)

    @property
    def pair_uses(self) -> dict[str, ModelUse]:
        """A blend's cross-encoders, by role."""
        named = {"sts_model": self.sts, "nli_model": self.nli}
        return {r: ModelUse("cross-encoder", n, reads_all=True) for r, n in named.items() if n}

    @property
    def is_own(self) -> bool:
        """Whether it is one of our own kinds, which clean a text and read all of it."""
        is_cleaned = self.text in ("normalised", "characters")
        return is_cleaned or self.kind in ("panel", "content", "blend")

    @property
    def needs_classes(self) -> bool:
        """Whether its value depends on each pair's target class."""
        is_fixed = self.label is not None or self.target is not None
        return self.kind == "panel" or (self.kind == "classifier" and not is_fixed)

    def to_dict(self) -> dict[str, Any]:
        """Its keys as a file has them."""
        return {e.name: vars(self)[e.name] for e in fields(self) if vars(self)[e.name] != e.default}


@dataclass(frozen=True)
class Recipe:
    """`name` is that of a shipped recipe, or else a file's."""

    name: str
    style: Scorer
    similarity: Scorer
    fluency: Scorer
    joint: str = "product"

    @property
    def aspects(self) -> dict[str, Scorer]:
        """The three scorers by aspect."""
        return {aspect: getattr(self, aspect) for aspect in ASPECTS}

    @property
    def models(self) -> dict[str, ModelUse]:
        """The pretrained models that it may use, by role."""
        roles = {
            ("similarity", "encoder"): "encoder",
            ("fluency", "language model"): "language_model",
        }
        found = {
            roles.get((aspect, scorer.use.network), f"{aspect}_model"): scorer.use
            for aspect, scorer in self.aspects.items()
            if scorer.use
        }
        return found | self.similarity.pair_uses

    @property
    def is_literal(self) -> bool:
        """Whether it has only the public kinds, which read every text as it is written."""
        return not any(each.is_own for each in self.aspects.values())

    def to_dict(self) -> dict[str, Any]:
        """The recipe as a file has it."""
        return {name: each.to_dict() for name, each in self.aspects.items()} | {"joint": self.joint}

    def with_models(
        self,
        encoder: str | None,
        language_model: str | None,
        style_model: str | Classify | None,
        style_labels: Mapping[str, str] | None,
    ) -> Self:
        """The recipe with the user's models in place of its own."""
        style, similarity, fluency = self.aspects.values()
        replaced = (
            (encoder, "--encoder", similarity, "encoder"),
            (language_model, "--language-model", fluency, "language model"),
            (style_model, "--style-model", style, "classifier"),
        )
        for given, flag, scorer, network in replaced:
            if given and _KINDS[scorer.kind].network != network:
                raise InputError(
                    f"The scorers {self.name} have no {network} for {flag} to replace."
                )
        if encoder:
            similarity = replace(similarity, model=str(encoder), revision=None, max_tokens=None)
        if language_model:
            fluency = replace(fluency, model=str(language_model), revision=None)
        if style_model:
            model = style_model if callable(style_model) else str(style_model)
            style = replace(style, model=model, revision=None, judge="model", label=None)
        if style_labels and not style.model:
            raise InputError("--style-labels maps the labels of --style-model, which is missing.")
        if style_labels:
            style = replace(style, labels={str(k): str(v) for k, v in style_labels.items()})
        return replace(self, style=style, similarity=similarity, fluency=fluency)


def load_recipe(given: StrPath | Mapping[str, Any]) -> Recipe:
    """A shipped recipe by its name, a YAML file, or what such a file holds."""
    if isinstance(given, str) and given in SHIPPED:
        return _parse(given, _read(_FOLDER / f"{given}.yaml"), None)
    if isinstance(given, Mapping):
        recipe = _parse("custom", given, None)
    else:
        path = Path(given).expanduser()
        if not path.is_file():
            raise InputError(
                f"The scorers {quoted(os.fspath(given), 200)} are no file, and none of "
                f"{listing(SHIPPED)}."
            )
        recipe = _parse(os.fspath(given), _read(path), path.parent)
    same = (each for each in map(load_recipe, SHIPPED) if each.to_dict() == recipe.to_dict())
    return next(same, recipe)


def _read(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error


def _parse(name: str, content: Any, folder: Path | None) -> Recipe:
    _require_keys(content, ASPECTS, ("joint",), name)
    joint = content.get("joint", "product")
    if joint not in JOINTS:
        raise InputError(f"{name}: `joint` is one of {listing(JOINTS)}, not {quoted(joint)}.")
    style, similarity, fluency = (
        _scorer(content[aspect], aspect, f"{name}, {aspect}", folder) for aspect in ASPECTS
    )
    return Recipe(name, style, similarity, fluency, joint)


def _require_keys(content: Any, required: Any, optional: Any, place: str) -> None:
    if not isinstance(content, Mapping):
        raise InputError(f"{place}: must be a mapping with the keys {listing(required)}.")
    known = [*required, *optional]
    for key in content:
        if key not in known:
            raise InputError(f"{place}: has no key {quoted(key)}. It takes {listing(known)}.")
    for key in required:
        if content.get(key) is None:
            raise InputError(f"{place}: lacks `{key}`.")


def _scorer(content: Any, aspect: str, place: str, folder: Path | None) -> Scorer:
    kinds = [name for name, kind in _KINDS.items() if kind.aspect in ("", aspect)]
    if not isinstance(content, Mapping) or content.get("kind") not in kinds:
        raise InputError(f"{place}: needs a `kind`, which is one of {listing(kinds)}.")
    kind = _KINDS[content["kind"]]
    optional = kind.optional.split() + ["revision", "max_tokens"] * bool(kind.network)
    _require_keys(content, ["kind", *kind.required.split()], optional, place)
    values = {key: value for key, value in content.items() if value is not None}
    for key, value in values.items():
        if key in _CHOICES and value not in _CHOICES[key]:
            raise InputError(f"{place}: `{key}` is one of {listing(_CHOICES[key])}.")
        if isinstance(value, bool) or not isinstance(value, _TYPES.get(key, str)):
            raise InputError(f"{place}: `{key}` cannot be {quoted(value)}. Text may need quotes.")
    if "labels" in values:
        values["labels"] = {str(label): str(name) for label, name in values["labels"].items()}
    if folder and "model" in values and (folder / values["model"]).is_dir():
        values["model"] = str((folder / values["model"]).resolve())
    scorer = Scorer(**values)
    if scorer.max_tokens is not None and scorer.max_tokens < 4:
        raise InputError(f"{place}: `max_tokens` is at least 4.")
    if scorer.needs_classes and aspect != "style":
        raise InputError(f"{place}: a classifier here needs the `label` that counts.")
    if scorer.weights is not None:
        _check_weights(scorer, f"{place}, weights")
    return scorer


def _check_weights(scorer: Scorer, place: str) -> None:
    _require_keys(scorer.weights, ("changed", "kept"), (), place)
    absent = ["sts"] * (not scorer.sts) + ["entails", "entailed"] * (not scorer.nli)
    for weights in (scorer.weights or {}).values():
        _require_keys(weights, (), [part for part in BLEND_PARTS if part not in absent], place)
        numbers = [each for each in weights.values() if isinstance(each, int | float)]
        is_valid = len(numbers) == len(weights) and abs(sum(numbers) - 1) < 1e-6
        has_mean = any(weights[part] for part in weights.keys() - {"facts", "length"})
        if not is_valid or min(numbers) < 0 or not has_mean:
            raise InputError(f"{place}: must be shares that sum to 1, not all for discounts.")
