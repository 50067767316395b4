"""Whether a stored fit, preference file or evaluator belongs to a set of scorers.

Each records `Scorers.identity`. It belongs to the same set with the same models and masks of the
user's, however that set has been corrected since.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.recipe import ASPECTS

Identity = Mapping[str, str]

SCALING, FIRST_SCALING = "scaled-v3", "scaled-v1"
"""Under the first scaling, A is the graded style itself and not its gain over the source."""
_MINILM, _DISTILGPT2, _LABSE = "53aa51172d14", "e1ff18884359", "77d8e1f2dbab"
_OWN_WEIGHTS = {
    "pretrained": {_MINILM, _DISTILGPT2},
    "multilingual": {_LABSE},
    "sentiment": {_MINILM, _DISTILGPT2, "7c3919835e44"},
    "universal": {_MINILM, _DISTILGPT2, "130e4eac1170", "ec9c5b6a08b6"},
}
"""The digests of the weights that each set has shipped with, in any release."""
_INSTRUMENT = re.compile(r"(?<=:)[0-9a-f]{12}|function:[^+]+|\w+-mask|logistic|^none$")


def scorers_of(identity: Identity, has_style_model: bool = False) -> Any:
    """The set's name, or the content of its file. Older files name only its parts."""
    if named := identity.get("scorers"):
        return json.loads(named) if named.startswith("{") else named
    style, similarity, fluency = (identity.get(aspect, "") for aspect in ASPECTS)
    if similarity.startswith("blend"):
        return "universal"
    if not (similarity.startswith("encoder") and fluency.startswith("causal-lm")):
        return "local"
    return "sentiment" if "classifier" in style and not has_style_model else "pretrained"


def scaling_of(identity: Identity) -> str:
    """The scaling of style under which its curves or scores apply."""
    return FIRST_SCALING if identity.get("scaling") == FIRST_SCALING else SCALING


def mask_of(identity: Identity) -> str:
    """What its similarity hides."""
    found = re.search(r"\+(\w+)-mask", identity.get("similarity", ""))
    return found[1] if found else "none"


def require_same(stored: Identity, current: Identity, what: str) -> None:
    """Refuse other scorers, on whose scales stored values would mean nothing."""
    name = scorers_of(current)
    theirs = [scorers_of(stored, has_style_model) for has_style_model in (False, True)]
    if "scorers" not in stored and theirs[0] != "universal":
        theirs.append("local")  # With an encoder and a language model, it has the same parts.
    if name not in theirs:
        shown = [
            each if isinstance(each, str) else "of a recipe file" for each in (theirs[0], name)
        ]
        raise InputError(
            f"{what} the scorers {shown[0]}, and these are {shown[1]}. Leave out --scorers, or "
            "refit with `pivots preferences fit`."
        )
    shipped = _OWN_WEIGHTS.get(str(name), set())
    for aspect in ASPECTS:
        old, new = (each.get(aspect, "") for each in (stored, current))
        if {*_INSTRUMENT.findall(old)} - shipped != {*_INSTRUMENT.findall(new)} - shipped:
            raise InputError(
                f"{what} the {aspect} recipe {old!r}, and these scorers use {new!r}. Give the "
                "same models, data and mask, or refit with `pivots preferences fit`."
            )


def correction_notes(stored: Identity, current: Identity, what: str, effect: str) -> list[str]:
    """A line if the scorers have changed since `what` was stored, which says the `effect`."""
    if dict(stored) == dict(current):
        return []
    return [f"{what} comes from an earlier version of these scorers. {effect}"]
