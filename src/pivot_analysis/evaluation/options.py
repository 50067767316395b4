"""What a user can choose about the scorers."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.identity import Identity, mask_of, scorers_of
from pivot_analysis.evaluation.recipe import SHIPPED, Classify, Recipe, load_recipe
from pivot_analysis.options import argument, key_values, option
from pivot_analysis.storage import StrPath, read_versioned

FIT_FORMAT = ("aggregate fit", 1)
MEANINGS = ("auto", "kept", "changed")
MASKS = ("none", "corpus", "outside")
DEVICES = ("auto", "cpu", "cuda", "mps")

WordSource = StrPath | Collection[str] | None


def default_cache(configured: str | None = None) -> Path:
    """`scores` in `PIVOT_CACHE`, in the workflow's `cache`, or else in the user's cache folder."""
    if folder := os.environ.get("PIVOT_CACHE") or configured:
        return Path(folder).expanduser() / "scores"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pivot-analysis/scores")


@dataclass(frozen=True, kw_only=True)
class ScorerOptions:
    """`scorers` names a recipe. The next three options replace its models."""

    scorers: StrPath | Mapping[str, Any] | None = option(
        None,
        f"a recipe file, or one of {', '.join(SHIPPED)} (default: those of evaluate's --fit, or "
        "else universal for English and multilingual for other languages)",
        metavar="RECIPE",
    )
    encoder: str | None = option(None, "a sentence encoder for similarity", metavar="MODEL")
    language_model: str | None = option(None, "a left-to-right model for fluency", metavar="MODEL")
    style_model: str | Classify | None = option(
        None, "your classifier, which then judges style accuracy", metavar="MODEL"
    )
    style_labels: Mapping[str, str] | None = option(
        None, "the class of each of its labels", metavar="LABEL_0=A,LABEL_1=B", type=key_values
    )
    meaning: str = option(
        "auto",
        "whether a rewrite keeps the meaning or, as with sentiment, changes it (default: auto)",
        choices=MEANINGS,
    )
    vectors: StrPath | None = option(None, "GloVe or word2vec vectors", metavar="FILE")
    mask: str = option(
        "none",
        "what `sim` ignores: nothing (the default), the corpus's pivots, or --style-words",
        choices=MASKS,
    )
    style_words: WordSource = option(
        None, "sentiment, archaic, or a file with one a line", metavar="LIST"
    )
    protected: WordSource = option(
        None, "content words: never masked, and no evidence of style", metavar="LIST"
    )
    device: str = option(
        "auto", "where models run (default: auto)", signature=False, choices=DEVICES
    )
    seed: int = argument("seeds the intervals and tests", 0)

    def __post_init__(self) -> None:
        for name, choices in (("mask", MASKS), ("meaning", MEANINGS), ("device", DEVICES)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        if self.mask == "outside" and self.style_words is None:
            raise InputError("The mask 'outside' needs a list of style words (--style-words).")
        if self.seed < 0:
            raise InputError(f"The seed is a whole number from 0 up, not {self.seed}.")

    def for_stored(self, identity: Identity) -> Self:
        """If these name no scorers: with the scorers and the mask of a stored file."""
        if self.scorers is not None or not identity:
            return self
        mask = mask_of(identity) if self.mask == "none" else self.mask
        return replace(self, scorers=scorers_of(identity, bool(self.style_model)), mask=mask)

    def for_fit(self, path: StrPath | None) -> Self:
        """`for_stored` with the scorers of a fit file, if there is one."""
        stored = None if path is None else read_versioned(path, *FIT_FORMAT).get("recipe")
        return self.for_stored(stored) if isinstance(stored, dict) else self

    def recipes(self) -> tuple[Recipe, Recipe]:
        """The recipe as it is declared, and with the user's models in it."""
        declared = load_recipe(self.scorers or "universal")
        if self.mask != "none" and declared.similarity.kind not in ("content", "blend"):
            raise InputError(f"The scorers {declared.name} read text as written. Drop --mask.")
        models = (self.encoder, self.language_model, self.style_model, self.style_labels)
        return declared, declared.with_models(*models)
