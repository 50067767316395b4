"""Scorers built on pretrained models. Each distinct sentence is scored once, and then cached."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.scorers.cache import Compute, ScoreCache
from pivot_analysis.evaluation.scorers.hub import Model

Progress = Callable[[str], None]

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
    """Loads its network only for sentences that the cache lacks."""

    kind: str
    """Part of the recipe and of the cache's key: change it when the computed values change."""

    def __init__(self, model: Model, options: ScorerOptions, progress: Progress = print) -> None:
        self.model, self._device = model, options.device
        self._progress = lambda step: progress(f"{Path(model.name).name}: {step}")
        self._cache = ScoreCache(options.cache, f"{self.kind}:{model.digest}")

    @property
    def recipe(self) -> str:
        """The name by which a fit knows this scorer."""
        return f"{self.kind}:{self.model.weights_digest}"

    @cached_property
    def _network(self) -> Compute:
        from pivot_analysis.evaluation.scorers.networks import load_network

        return load_network(self.kind, self.model, self._device)

    def _values(self, texts: Sequence[str]) -> list[np.ndarray]:
        return self._exact([as_prose(text) for text in texts])

    def _exact(self, texts: Sequence[str]) -> list[np.ndarray]:
        return self._cache.fetch(texts, lambda new: self._network(new), self._progress)


class SentenceEncoder(_Pretrained):
    """A sentence-transformers model."""

    kind = "encoder-v1"

    @property
    def recipe(self) -> str:
        """The weights identify an encoder that only pools. Any other is known by all its files."""
        return super().recipe if self._only_pools() else f"{self.kind}:{self.model.digest}"

    def _only_pools(self) -> bool:
        """Whether a vector is just the mean of the tokens' states, or the first token's state."""
        config = self.model.config
        modules = {module["type"].rpartition(".")[2] for module in config("modules.json")}
        if not modules:
            return "ForCausalLM" not in str(config().get("architectures"))
        pooling = config("1_Pooling/config.json")
        modes = [key for key, on in pooling.items() if key.startswith("pooling_mode_") and on]
        return (
            modules <= {"Transformer", "Pooling", "Normalize"}
            and modes in ([], ["pooling_mode_mean_tokens"], ["pooling_mode_cls_token"])
            and pooling.get("pooling_mode", "mean") == "mean"
            and not config("config_sentence_transformers.json").get("default_prompt_name")
            and not config("sentence_bert_config.json").get("do_lower_case")
        )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One unit vector per text."""
        return np.stack(self._values(texts))


class PretrainedLanguageModel(_Pretrained):
    """A left-to-right language model such as GPT-2."""

    kind = "causal-lm-v1"

    def losses(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's negative log-likelihood, and the number of tokens it is summed over."""
        values = self._values(texts)
        sums = [value.sum(dtype=np.float64) for value in values]
        return np.array(sums), np.array([len(value) for value in values])


class PretrainedClassifier(_Pretrained):
    """A sequence classifier."""

    kind = "classifier-v1"

    def log_probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """Texts by labels. The model reads each text exactly as it is given."""
        return np.stack(self._exact(texts))


class CrossEncoder(_Pretrained):
    """A model that reads two texts at once, and rates their similarity or their entailment."""

    kind = "cross-encoder-v1"

    @cached_property
    def _network(self) -> Compute:
        from pivot_analysis.classifiers.device import choose_device
        from pivot_analysis.evaluation.scorers.pair_network import PairNetwork

        return PairNetwork(self.model, choose_device(self._device))

    def logits(self, first: Sequence[str], second: Sequence[str]) -> np.ndarray:
        """Pairs by labels."""
        pairs = [f"{as_prose(a)}\n{as_prose(b)}" for a, b in zip(first, second, strict=True)]
        return np.stack(self._exact(pairs))
