"""Similarity between a source and its output. All measures give 1 for a copy."""

from collections.abc import Callable, Sequence

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

Embed = Callable[[Sequence[str]], np.ndarray]
Texts = Sequence[str]


def cosine(embed: Embed, sources: Texts, outputs: Texts) -> np.ndarray:
    """The cosine between each pair's vectors; 0 if a side is empty."""
    row = {text: i for i, text in enumerate(dict.fromkeys([*sources, *outputs]))}
    vectors = embed(list(row)).astype(np.float64)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    if "" in row:
        vectors[row[""]] = 0
    left, right = (vectors[[row[text] for text in side]] for side in (sources, outputs))
    return np.clip(np.einsum("ij,ij->i", left, right), -1, 1)


def without_style(embed: Embed, texts: Texts, labels: np.ndarray) -> Embed:
    """`embed`, less the directions along which the classes' mean vectors differ.

    An encoder sees "good" and "bad" as a change of meaning, and would punish the very change that
    was asked for. Two classes cost one of its several hundred dimensions.
    """
    vectors = embed(texts).astype(np.float64)
    means = np.array([vectors[labels == label].mean(axis=0) for label in np.unique(labels)])
    directions = np.linalg.qr((means[1:] - means[0]).T)[0]

    def project(new: Texts) -> np.ndarray:
        full = embed(new)
        return full - full @ directions @ directions.T

    return project


def chrf(sources: Texts, outputs: Texts) -> np.ndarray:
    """sacreBLEU's chrF of each output against its source, from 0 to 1."""
    return _per_pair(CHRF(), sources, outputs)


def bleu(sources: Texts, outputs: Texts) -> np.ndarray:
    """sacreBLEU's sentence BLEU of each output against its source, from 0 to 1."""
    return _per_pair(BLEU(tokenize="none", effective_order=True, force=True), sources, outputs)


def corpus_bleu(sources: Texts, outputs: Texts) -> float:
    """BLEU of a whole system against its sources, which is the figure that papers print."""
    return BLEU(tokenize="none", force=True).corpus_score(outputs, [sources]).score / 100


def _per_pair(metric: BLEU | CHRF, sources: Texts, outputs: Texts) -> np.ndarray:
    pairs = list(zip(sources, outputs, strict=True))
    scores = {(s, o): metric.sentence_score(o, [s]).score / 100 for s, o in dict.fromkeys(pairs)}
    return np.minimum([scores[pair] for pair in pairs], 1.0)
