"""What a user can choose about the scorers."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from pivot_analysis.errors import InputError
from pivot_analysis.options import option
from pivot_analysis.storage import StrPath

SCORER_SETS = ("local", "pretrained", "sentiment")
MASKS = ("none", "corpus", "outside")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LANGUAGE_MODEL = "distilbert/distilgpt2"
SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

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
        "pretrained",
        "pretrained (the default) downloads two small models; local needs none; sentiment adds a "
        "classifier of negative and positive",
        choices=SCORER_SETS,
    )
    encoder: str | None = option(None, f"for similarity, in place of {ENCODER}", metavar="MODEL")
    language_model: str | None = option(None, f"in place of {LANGUAGE_MODEL}", metavar="MODEL")
    style_model: str | None = option(None, "a classifier of your classes", metavar="MODEL")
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
        for name, choices in (("scorers", SCORER_SETS), ("mask", MASKS)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        if self.mask == "outside" and self.style_words is None:
            raise InputError("The mask 'outside' needs a list of style words (--style-words).")
        if self.seed < 0:
            raise InputError(f"The seed is a whole number from 0 up, not {self.seed}.")

    @property
    def models(self) -> dict[str, str]:
        """The pretrained models in use, by role."""
        pretrained = self.scorers != "local"
        chosen = {
            "encoder": self.encoder or (pretrained and ENCODER),
            "language_model": self.language_model or (pretrained and LANGUAGE_MODEL),
            "style_model": self.style_model or (self.scorers == "sentiment" and SENTIMENT_MODEL),
        }
        return {role: str(name) for role, name in chosen.items() if name}

    def with_defaults_of(self, scorers: str) -> Self:
        """These options with a set of scorers as it ships, and none of the user's models."""
        return replace(self, scorers=scorers, encoder=None, language_model=None, style_model=None)
