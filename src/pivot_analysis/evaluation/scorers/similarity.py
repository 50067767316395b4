"""Similarity between a source and its output. All measures give 1 for a copy."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

Embed = Callable[[Sequence[str]], np.ndarray]
Texts = Sequence[str]
_BLEU = BLEU(tokenize="none", effective_order=True, force=True)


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
    return np.minimum(_per_pair(CHRF(), sources, outputs, lambda s: s.score) / 100, 1.0)


def bleu(sources: Texts, outputs: Texts) -> np.ndarray:
    """sacreBLEU's sentence BLEU of each output against its source, from 0 to 1."""
    return np.minimum(_per_pair(_BLEU, sources, outputs, lambda s: s.score) / 100, 1.0)


def bleu_counts(sources: Texts, outputs: Texts) -> np.ndarray:
    """For each pair: the matching 1- to 4-grams, all of the output's, and the source's length."""
    return _per_pair(_BLEU, sources, outputs, lambda s: [*s.counts, *s.totals, s.ref_len])


def corpus_bleu(sums: np.ndarray) -> np.ndarray:
    """sacreBLEU's corpus BLEU, which papers print, for each row of summed `bleu_counts`."""
    matches, totals, length = sums[:, :4], sums[:, 4:8], sums[:, 8]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches <= 0, axis=1))
    precision = smoothed / np.where(totals > 0, totals, np.inf)
    brevity = np.exp(np.minimum(1 - length / np.maximum(totals[:, 0], 1), 0))
    scores = brevity * precision.prod(axis=1) ** 0.25 * (matches[:, 0] > 0)
    return np.where(length > 0, scores, np.nan)


def _per_pair(
    metric: BLEU | CHRF, sources: Texts, outputs: Texts, pick: Callable[[Any], Any]
) -> np.ndarray:
    pairs = list(zip(sources, outputs, strict=True))
    found = {(s, o): pick(metric.sentence_score(o, [s])) for s, o in dict.fromkeys(pairs)}
    return np.array([found[pair] for pair in pairs], float)
