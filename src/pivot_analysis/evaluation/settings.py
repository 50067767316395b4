"""What a user can choose about the scorers."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from pivot_analysis.errors import InputError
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
class Settings:
    """`scorers` names a set; `encoder`, `language_model` and `style_model` replace its models."""

    scorers: str = "pretrained"
    encoder: str | None = None
    language_model: str | None = None
    style_model: str | None = None
    vectors: StrPath | None = None
    mask: str = "none"
    style_words: WordSource = None
    protected: WordSource = None
    device: str = "auto"
    cache: Path | None = field(default_factory=default_cache)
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
