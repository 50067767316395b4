"""Scorers built on pretrained models. Each distinct sentence is scored once, ever."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from pivot_analysis.evaluation.scorers.cache import ScoreCache
from pivot_analysis.evaluation.scorers.hub import find_model

_NO_SPACE_BEFORE = re.compile(r" (?=[.,!?;:%)\]]|n't\b|'(?:s|m|d|re|ve|ll)\b)")
_NO_SPACE_AFTER = re.compile(r"(?<=[($\[]) ")


def as_prose(tokens: str) -> str:
    """Turn normalised tokens into the kind of text that pretrained models were trained on.

    Every side goes through this, so a system is not rewarded for its casing or spacing.
    """
    text = _NO_SPACE_AFTER.sub("", _NO_SPACE_BEFORE.sub("", tokens))
    text = re.sub(r"\bi\b", "I", text)
    return text[:1].upper() + text[1:]


class _Pretrained:
    """Finds the model at once, but loads it only for sentences that the cache lacks."""

    kind: str  # part of the recipe: change it when the computed values change
    network: str  # the class in `networks`

    def __init__(
        self,
        name: str,
        cache: Path | None,
        device: str = "auto",
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._device = device
        self._tell = lambda step: tell(f"{Path(name).name}: {step}")
        self.model = find_model(name)
        self.recipe = f"{self.kind}:{self.model.digest}"
        self._cache = ScoreCache(cache, self.recipe)
        self._loaded: Callable[[list[str]], list[np.ndarray]] | None = None

    def _values(self, texts: Sequence[str]) -> list[np.ndarray]:
        prose = [as_prose(text) for text in texts]
        return self._cache.fetch(prose, self._compute, self._tell)

    def _compute(self, texts: list[str]) -> list[np.ndarray]:
        if self._loaded is None:
            from pivot_analysis.evaluation.scorers import networks

            self._loaded = getattr(networks, self.network)(self.model, self._device)
        return self._loaded(texts)


class SentenceEncoder(_Pretrained):
    """A sentence-transformers model."""

    kind, network = "encoder-v1", "EncoderNetwork"

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One unit vector per text."""
        return np.stack(self._values(texts))


class PretrainedLanguageModel(_Pretrained):
    """A left-to-right language model such as GPT-2."""

    kind, network = "causal-lm-v1", "CausalNetwork"

    def losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's negative log-likelihood, and the number of tokens it is summed over."""
        values = self._values(texts)
        return (
            np.array([value.sum(dtype=np.float64) for value in values]),
            np.array([len(value) for value in values]),
        )


class PretrainedClassifier(_Pretrained):
    """A sequence classifier."""

    kind, network = "classifier-v1", "ClassifierNetwork"

    @property
    def labels(self) -> list[str]:
        """The model's names for its classes, in the order of its outputs."""
        config = json.loads((self.model.folder / "config.json").read_bytes())
        names = config.get("id2label", {})
        return [str(names[key]) for key in sorted(names, key=int)]

    def log_probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Texts by labels."""
        return np.stack(self._values(texts))
