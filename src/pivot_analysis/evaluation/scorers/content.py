"""The similarity of the `universal` scorers: a blend of measures, fitted to ratings of content.

Sentiment transfer is meant to contradict its source, and formality transfer is not. The blend
therefore has one set of weights for styles whose meaning is `changed`, and one where it is `kept`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from pivot_analysis.evaluation.scorers import similarity
from pivot_analysis.evaluation.scorers.pretrained import CrossEncoder
from pivot_analysis.evaluation.scorers.style import Verdicts
from pivot_analysis.storage import read_versioned

FORMAT, FORMAT_VERSION = "content blend", 1
RECIPE = "blend-v1"
"""Stored fits rest on the shipped weights, so new weights need a new name."""
SHIPPED = Path(__file__).with_name("blend.json")
_EITHER = ["chrf", "cosine", "sts", "on_topic", "facts"]
PARTS = {"changed": _EITHER, "kept": [*_EITHER, "entails", "entailed"]}
"""The measures in the blend for each kind of style. Each is 1 for a copy, and at least 0."""
_LOG_RANGE = 8
_FRAMES = ("it was {} .", "this is really {} .", "they are {} .")
_OPPOSITES = "good:bad great:terrible excellent:poor wonderful:disappointing amazing:awful"

Weights = Mapping[str, Mapping[str, float]]


@cache
def shipped_weights() -> Weights:
    """For each kind of style, the weight of each of its `PARTS`. They sum to 1."""
    return read_versioned(SHIPPED, FORMAT, FORMAT_VERSION)


def blend(parts: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    """The weighted mean of the `part_` columns."""
    return parts[[f"part_{name}" for name in weights]].to_numpy(float) @ [*weights.values()]


def reversal_rate(judge: Callable[[Sequence[str]], Verdicts]) -> float:
    """How often a judge's verdict turns when only praise turns into blame."""
    pairs = [pair.split(":") for pair in _OPPOSITES.split()]
    praise, blame = (
        judge([frame.format(pair[side]) for frame in _FRAMES for pair in pairs]) for side in (0, 1)
    )
    return float(np.abs(praise.probabilities - blame.probabilities).sum(axis=1).mean() / 2)


class ContentBlend:
    """Computes the blend's parts, with cross-encoders of similarity and of entailment."""

    def __init__(self, embed: similarity.Embed, sts: CrossEncoder, nli: CrossEncoder) -> None:
        self._embed, self._sts, self._nli = embed, sts, nli
        self._entailment, self._neutral = map(nli.model.labels.index, ("entailment", "neutral"))
        self.recipe = f"{RECIPE}+{sts.recipe}+{nli.recipe}"

    def parts(
        self, sources: Sequence[str], outputs: Sequence[str], kept: pd.DataFrame, meaning: str
    ) -> pd.DataFrame:
        """The `PARTS` of each normalised pair. `kept` is from `count_retained`."""
        before, after = np.array(sources, object), np.array(outputs, object)
        edited = (before != after) & (after != "")
        parts = pd.DataFrame(1.0, range(len(before)), PARTS[meaning])
        if edited.any():
            measured = self._of_edits(list(before[edited]), list(after[edited]), meaning)
            parts.loc[edited, list(measured)] = np.column_stack(list(measured.values()))
        lost = kept["names"] + kept["numbers"] - kept["names_kept"] - kept["numbers_kept"]
        parts["facts"] = 0.5 ** lost.to_numpy()
        parts.loc[after == ""] = 0.0
        return parts.clip(0, 1).add_prefix("part_")

    def _of_edits(
        self, sources: list[str], outputs: list[str], meaning: str
    ) -> dict[str, np.ndarray]:
        forward = special.log_softmax(self._nli.logits(sources, outputs), axis=1)
        parts = {
            "chrf": similarity.chrf(sources, outputs),
            "cosine": similarity.cosine(self._embed, sources, outputs),
            "sts": special.expit(self._sts.logits(sources, outputs)[:, 0]),
            "on_topic": 1 - np.exp(forward[:, self._neutral]),
        }
        if meaning == "kept":
            backward = special.log_softmax(self._nli.logits(outputs, sources), axis=1)
            parts["entails"] = 1 + forward[:, self._entailment] / _LOG_RANGE
            parts["entailed"] = 1 + backward[:, self._entailment] / _LOG_RANGE
        return parts
