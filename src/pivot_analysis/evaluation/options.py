"""What a user can choose about the scorers."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from pivot_analysis.errors import InputError
from pivot_analysis.options import key_values, option
from pivot_analysis.storage import StrPath

SCORER_SETS = ("local", "pretrained", "sentiment", "universal")
MEANINGS = ("auto", "kept", "changed")
MASKS = ("none", "corpus", "outside")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "distilbert/distilgpt2"
SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
STS_MODEL = "cross-encoder/stsb-roberta-base"
NLI_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"

Classify = Callable[[list[str]], Any]
WordSource = StrPath | list[str] | tuple[str, ...] | set[str] | frozenset[str] | None


def default_cache(configured: str | None = None) -> Path:
    """`scores` in `PIVOT_CACHE`, in the workflow's `cache`, or else in the user's cache folder."""
    if folder := os.environ.get("PIVOT_CACHE") or configured:
        return Path(folder).expanduser() / "scores"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pivot-analysis/scores")


@dataclass(frozen=True)
class ScorerOptions:
    """`scorers` names a set; `encoder`, `language_model` and `style_model` replace its models."""

    scorers: str = option(
        "universal",
        "universal (the default, unless --fit names others) agrees best with people; pretrained "
        "is faster; sentiment adds to that a classifier of negative and positive; local needs no "
        "download",
        choices=SCORER_SETS,
    )
    encoder: str | None = option(None, f"for similarity, in place of {ENCODER}", metavar="MODEL")
    language_model: str | None = option(None, f"in place of {LANGUAGE_MODEL}", metavar="MODEL")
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
    device: str = option("auto", "default: auto", signature=False, choices=("auto", "cpu", "cuda"))
    cache: Path | None = field(default_factory=default_cache, metadata={"signature": False})
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in (("scorers", SCORER_SETS), ("mask", MASKS), ("meaning", MEANINGS)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        if self.mask == "outside" and self.style_words is None:
            raise InputError("The mask 'outside' needs a list of style words (--style-words).")
        if self.style_labels and not self.style_model:
            raise InputError("--style-labels maps the labels of --style-model, which is missing.")
        if self.seed < 0:
            raise InputError(f"The seed is a whole number from 0 up, not {self.seed}.")

    @property
    def models(self) -> dict[str, str]:
        """The pretrained models in use, by role."""
        pretrained, universal = self.scorers != "local", self.scorers == "universal"
        chosen = {
            "encoder": self.encoder or (pretrained and ENCODER),
            "language_model": self.language_model or (pretrained and LANGUAGE_MODEL),
            "style_model": self.style_model or (self.scorers == "sentiment" and SENTIMENT_MODEL),
            "sts_model": universal and STS_MODEL,
            "nli_model": universal and NLI_MODEL,
        }
        return {role: str(name) for role, name in chosen.items() if name and not callable(name)}

    def with_defaults_of(self, scorers: str) -> Self:
        """These options with a set of scorers as it ships, and none of the user's models."""
        own: dict[str, Any] = dict.fromkeys(
            ("encoder", "language_model", "style_model", "style_labels")
        )
        return replace(self, scorers=scorers, **own)


def options_for_recipe(recipe: Mapping[str, str], style_model: object) -> dict[str, str]:
    """The `scorers` and the `mask` behind a stored recipe. `style_model` is the user's, if any."""
    style, similarity, fluency = (recipe.get(key, "") for key in ("style", "similarity", "fluency"))
    if similarity.startswith("blend"):
        scorers = "universal"
    elif similarity.startswith("idf") or fluency.startswith("kneser-ney"):
        scorers = "local"
    else:
        scorers = "sentiment" if "classifier" in style and not style_model else "pretrained"
    return {
        "scorers": scorers,
        "mask": next((m for m in MASKS if f"+{m}-mask" in similarity), "none"),
    }
