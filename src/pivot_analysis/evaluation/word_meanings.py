"""The model behind the shipped table of how likely each English word is to carry a style."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special

from pivot_analysis.datasets.word_labels import CREDIT
from pivot_analysis.evaluation.recipe import ModelUse
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner

ENCODER = ModelUse("encoder", "sentence-transformers/all-MiniLM-L6-v2")
#: Kernel ridge regression, with exp(SHARPNESS * (cosine - 1)) as its kernel.
SHARPNESS = 2
PENALTY = 3
_BATCH_WORDS = 4000


def word_meanings(
    labels: pd.DataFrame, words: Collection[str], runner: ModelRunner
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`meaning_table` for `words`, the labelled ones and the encoder's own."""
    pieces = runner.load(ENCODER).tokenizer.get_vocab()  # type: ignore[attr-defined]
    whole = {piece for piece in pieces if piece.isascii() and piece.isalpha()}
    vocabulary = sorted({*words, *whole, *labels["word"]})
    vectors = runner.vectors(ENCODER, vocabulary).astype(np.float32)
    return meaning_table(labels, pd.DataFrame(vectors, vocabulary))


def meaning_table(labels: pd.DataFrame, vectors: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each word's `percent` chance of being style, and the `auc` of each task while held out.

    Scores become chances by a logistic curve that is fitted to the held-out ones, for even odds.
    """
    # A task's word is style if it carries any of that task's styles.
    merged = labels.groupby(["task", "word"], as_index=False)["is_style"].any()
    sizes = merged.groupby(["task", "is_style"])["word"].transform("size")
    merged["weight"] = 1 / sizes
    held_out = {}
    for task, rows in merged.groupby("task"):
        model = _fit(merged[merged["task"] != task], vectors)
        held_out[task] = model(vectors.loc[rows["word"]])
    scores = pd.concat(held_out).to_numpy()
    signs = np.where(merged["is_style"], 1, -1)

    def loss(line: np.ndarray) -> float:
        return -merged["weight"] @ special.log_expit(signs * np.polyval(line, scores))

    line = optimize.minimize(loss, [1, 0]).x
    chances = special.expit(np.polyval(line, _fit(merged, vectors)(vectors)))
    percent = np.clip(np.round(100 * chances), 1, 99).astype(np.int8)
    table = pd.DataFrame({"word": vectors.index, "percent": percent})
    table.attrs["about"] = (
        f"Model-labelled from {ENCODER.name}, fitted to people's labels: {CREDIT}"
    )
    scored = labels.merge(merged[["task", "word"]].assign(score=scores))
    return table, _agreement(scored)


def _fit(labels: pd.DataFrame, vectors: pd.DataFrame) -> Callable[[pd.DataFrame], pd.Series]:
    known = vectors.loc[labels["word"]].to_numpy()

    def kernel(rows: np.ndarray) -> np.ndarray:
        return np.exp(SHARPNESS * (rows @ known.T - 1))

    gram = kernel(known)
    gram[np.diag_indices(len(gram))] += PENALTY * labels["weight"].mean() / labels["weight"]
    signs = np.where(labels["is_style"], 1, -1).astype(gram.dtype)
    weights = linalg.solve(gram, signs, assume_a="pos", overwrite_a=True)

    def score(words: pd.DataFrame) -> pd.Series:
        batches = np.array_split(words.to_numpy(), 1 + len(words) // _BATCH_WORDS)
        return pd.Series(np.concatenate([kernel(rows) @ weights for rows in batches]), words.index)

    return score


def _agreement(scored: pd.DataFrame) -> pd.DataFrame:
    """The AUC on each style's words, and on those that people saw at least twice."""
    from scipy.stats import mannwhitneyu  # It is slow to load.

    rows = []
    for min_uses in (1, 2):
        for (task, style), words in scored[scored["uses"] >= min_uses].groupby(["task", "style"]):
            is_style = words["is_style"]
            if is_style.nunique() == 2:
                wins = mannwhitneyu(words["score"][is_style], words["score"][~is_style]).statistic
                auc = wins / is_style.sum() / (~is_style).sum()
                rows.append((task, style, min_uses, len(words), auc))
    return pd.DataFrame(rows, columns=["task", "style", "min_uses", "words", "auc"])
