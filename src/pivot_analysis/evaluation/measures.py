"""The measures of an evaluation. Each is taken from a table of scored pairs.

To add one, declare it in the group in which it is to be shown.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit import measures as of_audit
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation import references
from pivot_analysis.evaluation.scorers import similarity
from pivot_analysis.evaluation.scorers.retention import KINDS
from pivot_analysis.measures import Measure, by_key, ratio


def _perplexity(key: str, label: str, definition: str, needs: str = "") -> Measure:
    def log_loss(pairs: pd.DataFrame) -> Any:
        tokens = pairs.get(f"{key}_tokens", 0)
        return np.log(pairs[key]) * tokens, tokens

    return Measure(
        key,
        label,
        definition,
        ".1f",
        range="1 up",
        better="lower",
        needs=needs,
        per_pair=log_loss,
        pool=lambda sums: np.exp(ratio(sums)),
    )


def _bleu_counts(pairs: pd.DataFrame) -> Any:
    counts = similarity.bleu_counts(normalize(pairs["source"]), normalize(pairs["output"]))
    return np.where(pairs["bleu"].isna(), np.nan, counts.T)


def _against_references(
    key: str, label: str, definition: str, pool: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> Measure:
    """`pool` is given the accuracy, and BLEU and chrF as two columns, all from 0 to 100."""
    needs_accuracy = key not in references.NAMES

    def counts(pairs: pd.DataFrame) -> Any:
        counted = pairs["references"].map(bool)
        hits = pairs["acc"] * counted if needs_accuracy else 0
        return hits, counted, *pairs[references.COUNTS].to_numpy().T

    return Measure(
        key,
        label,
        definition,
        ".1f",
        range="0 to 100",
        better="higher",
        needs="references" + " and a judge" * needs_accuracy,
        column=references.COUNTS[0],
        per_pair=counts,
        pool=lambda sums: pool(100 * ratio(sums), references.reference_scores(sums[:, 2:])),
    )


def _kept(key: str, label: str, what: str, kinds: Iterable[str]) -> Measure:
    def counts(pairs: pd.DataFrame) -> Any:
        return sum(pairs[f"{kind}_kept"] for kind in kinds), sum(pairs[kind] for kind in kinds)

    definition = f"The share of the sources' {what} that survive."
    options: dict[str, Any] = {"column": KINDS[0], "per_pair": counts, "in_table": False}
    return Measure(key, label, definition, ".1%", better="higher", **options)


def _count(key: str, label: str, definition: str, needs: str = "") -> Measure:
    def total(sums: np.ndarray) -> np.ndarray:
        return np.where(sums[:, 1] > 0, sums[:, 0], np.nan)

    return Measure(key, label, definition, ",.0f", "", "lower", needs, pool=total)


def _under_masks(key: str, label: str, **options: Any) -> list[Measure]:
    hidden = {"corpus": ("corpus mask", "pivots", "classes")}
    hidden["outside"] = ("outside list", "style words", "`--style-words`")
    return [
        Measure(
            f"{key}_{mask}_mask",
            f"{label}, {name}",
            f"{label} with the {words} masked.",
            better="higher",
            needs=needs,
            **options,
        )
        for mask, (name, words, needs) in hidden.items()
    ]


def _by_acc(measure: Measure) -> Measure:
    """One of the audit's measures of success, by the judge behind `acc`."""
    return replace(
        measure, per_pair=lambda pairs: measure.terms(pairs.assign(success=pairs["acc"]))
    )


LEADERBOARD = by_key(
    Measure(
        "acc",
        "Style accuracy",
        "The share of outputs that the judge, a classifier, puts in the target class.",
        ".1%",
        better="higher",
        needs="a judge",
    ),
    Measure(
        "style_score",
        "Style score",
        "The mean of the recipe's value of style.",
        range="",
        better="higher",
        needs="a recipe of public kinds",
    ),
    Measure(
        "sim",
        "Similarity",
        "How much of the source's meaning an output keeps. A copy keeps all, so read it beside "
        "style.",
        range="",
        better="higher",
    ),
    _perplexity(
        "pp",
        "Perplexity",
        "How unlikely a language model finds the outputs that did not fail, over all their tokens.",
        "a language model",
    ),
    Measure(
        "fluency_score",
        "Fluency score",
        "The mean of the recipe's value of fluency.",
        range="",
        better="higher",
        needs="a recipe of public kinds",
    ),
    _kept("retention", "Content kept", "names, numbers and topic words", KINDS),
    _against_references(
        "ref_bleu",
        "BLEU",
        "sacreBLEU's corpus BLEU against the references.",
        lambda _, scores: scores[:, 0],
    ),
    _against_references(
        "ref_chrf",
        "chrF",
        "sacreBLEU's corpus chrF against the references.",
        lambda _, scores: scores[:, 1],
    ),
    _against_references(
        "g2",
        "G2",
        "The geometric mean of style accuracy and BLEU, on the pairs that have references.",
        lambda acc, scores: np.sqrt(np.maximum(acc * scores[:, 0], 0)),
    ),
    _against_references(
        "hm",
        "HM",
        "The harmonic mean of style accuracy and BLEU, on the pairs that have references.",
        lambda acc, scores: 2 * acc * scores[:, 0] / np.maximum(acc + scores[:, 0], 1e-12),
    ),
    Measure(
        "bleu",
        "Self-BLEU",
        "sacreBLEU's corpus BLEU of the outputs against their sources, on lower-cased tokens.",
        better="higher",
        per_pair=_bleu_counts,
        pool=similarity.corpus_bleu,
        percent_in_tables=True,
    ),
    Measure(
        "j",
        "J",
        "The mean over pairs of the joint of style, similarity and fluency (Krishna et al. 2020).",
        range="",
        better="higher",
        needs="a scorer of style",
    ),
    Measure(
        "score",
        "Score",
        "One number for style, similarity and fluency, fitted to people's preferences. It is "
        "comparable only within one table.",
        better="higher",
        needs="a fit",
    ),
    _count(
        "failed",
        "Failed",
        "The number of outputs that have no word, loop, or are an error mark, a refusal or other "
        "stock text.",
    ),
    _count(
        "cut",
        "Cut",
        "The number of pairs that a model read only up to its limit.",
        "a recipe of public kinds",
    ),
)
CONTENT = by_key(
    Measure(
        "sim_vectors",
        "Word vectors",
        "Pang and Gimpel's cosine of idf-weighted word vectors.",
        range="−1 to 1",
        better="higher",
        needs="classes",
    ),
    *_under_masks("sim_vectors", "Word vectors", range="−1 to 1"),
    _kept("retention_names", "Names kept", "names", ["names"]),
    _kept("retention_numbers", "Numbers kept", "numbers", ["numbers"]),
    _kept("retention_topic_words", "Topic words kept", "topic words", ["topic_words"]),
    Measure(
        "success_by_content",
        "Success from content",
        "The share of successes that depend on changing content pivots.",
        ".1%",
        better="lower",
        needs="content pivots",
        column="by_content",
        per_pair=lambda pairs: (pairs["by_content"], pairs["acc"]),
    ),
)
DIFFICULTY = by_key(*map(_by_acc, of_audit.DIFFICULTY.values()))
OTHERS = by_key(
    Measure(
        "intensity",
        "Intensity",
        "Mir et al.'s change in the judge's probabilities, towards the target.",
        range="−1 to 1",
        better="higher",
        needs="classes",
    ),
    Measure(
        "fluent",
        "Fluent",
        "The share of outputs whose perplexity is no higher than that of 95% of real sentences.",
        ".1%",
        better="higher",
        needs="a language model",
    ),
    Measure(
        "sim_encoder",
        "Encoder",
        "The plain cosine of the source's and the output's sentence vectors.",
        range="−1 to 1",
        better="higher",
        needs="an encoder",
    ),
    Measure(
        "chrf",
        "Self-chrF",
        "The mean of sacreBLEU's chrF of each output against its source, on lower-cased tokens.",
        better="higher",
        percent_in_tables=True,
    ),
    *_under_masks("chrf", "Self-chrF", percent_in_tables=True),
    _perplexity(
        "pp_corpus",
        "Corpus perplexity",
        "Perplexity under a trigram model of the training data.",
        "classes",
    ),
    Measure(
        "g",
        "G",
        "Pang and Gimpel's aggregate of the three aspects, with fitted parameters.",
        ".1f",
        range="0 up",
        better="higher",
        needs="a fit",
    ),
)


def own_measures(names: Iterable[str]) -> dict[str, Measure]:
    """The user's scores. Which way is better, only the user knows."""
    definition = "The mean of a score that was supplied."
    return by_key(*(Measure(name, name, definition, ".4g", range="") for name in names))


def all_measures(own: Iterable[str] = ()) -> dict[str, Measure]:
    """Every measure, with the user's `own` scores."""
    return LEADERBOARD | own_measures(own) | CONTENT | DIFFICULTY | OTHERS
