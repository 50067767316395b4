"""How well each measure agrees with the public ratings. Intervals resample whole sources.

`rated` holds the ratings of `ratings.py` with their scores, once for each set of `scorers`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from pivot_analysis.datasets import ratings
from pivot_analysis.evaluation.aggregate import fitting
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.aggregate.formulas import ASPECTS, PUBLISHED_T, g_score
from pivot_analysis.evaluation.result import DatasetEvaluation
from pivot_analysis.stats import (
    RESAMPLES,
    Estimate,
    bootstrap_sums,
    group_sums,
    pearson,
    percentile_interval,
)

UNIVERSAL = "universal"
CHOSEN_ON = {"dataset": "yelp", "study": ratings.LI}
_SHARED_CONTENT = {
    "bleu": "self-BLEU",
    "chrf": "chrF",
    "chrf_corpus_mask": "chrF, corpus mask",
    "chrf_outside_mask": "chrF, outside list",
    "sim_vectors": "word vectors",
    "sim_vectors_corpus_mask": "word vectors, corpus mask",
    "sim_vectors_outside_mask": "word vectors, outside list",
}
Measures = dict[tuple[str, str], pd.Series]
Fits = dict[tuple[str, str], Callable[[np.ndarray, Iterable[str]], np.ndarray]]


def agreement_tables(rated: pd.DataFrame, seed: int) -> dict[str, pd.DataFrame]:
    """`correlations`, `preferences` and `system_order`. Empty without Li's ratings."""
    accuracy, order = [], []
    for scorers, li in rated[rated["study"] == ratings.LI].groupby("scorers", sort=False):
        label, fits = {"scorers": scorers}, out_of_fold_fits(li, seed)
        accuracy += [label | row for row in preference_accuracy(li, fits, seed)]
        order += [label | row for row in system_order(li, fits, seed)]
    tables = {"preferences": pd.DataFrame(accuracy), "system_order": pd.DataFrame(order)}
    return {"correlations": correlations(rated, seed), **tables} if accuracy else {}


def rating_fits(
    rated: pd.DataFrame, evaluations: Mapping[str, DatasetEvaluation]
) -> Iterator[tuple[str, AggregateFit]]:
    """For each set of scorers, a named fit to Li's ratings of each dataset, and a universal one."""
    for scorers, li in rated[rated["study"] == ratings.LI].groupby("scorers", sort=False):
        for name, table in preference_tables(li).items():
            own = [evaluations[d] for d in li["dataset"].unique() if name in (d, UNIVERSAL)]
            corpora = {each.corpus: f"{each.dataset} ({each.edition})" for each in own}
            credit = (
                f"ratings by the {ratings.CREDIT[ratings.LI]} on {' and '.join(corpora.values())}"
            )
            recipe, *others = (each.rated_recipes[str(scorers)] for each in own)
            if all(other == recipe for other in others):
                yield f"{scorers}-{name}", AggregateFit.fit(table, recipe, corpora, credit)


def _measures(by_set: Mapping[str, pd.DataFrame], study: str) -> Measures:
    """Li's raters judged the match to the target, and Mir's the size of the change."""
    local, is_li = by_set["local"], study == ratings.LI
    found = {("content", name): local[c] for c, name in _SHARED_CONTENT.items() if c in local}
    found["style", "judge"] = local["target_probability" if is_li else "intensity"]
    for name, table in by_set.items():
        found["style", f"{name} panel"] = table["style" if is_li else "panel_intensity"]
        if name == "sentiment" and "pretrained" in by_set:
            continue  # It differs in style alone.
        found["content", f"{name} sim"] = table["sim"]
        found["fluency", f"{name} perplexity"] = -np.log(table["pp"])
        if "sim_encoder" in table:
            found["content", "encoder"] = table["sim_encoder"]
            found["content", "encoder with chrF"] = table["sim_encoder"] + table["chrf"]
            found["content", f"{name} sim with chrF"] = table["sim"] + table["chrf"]
    return found


def pearson_by_item(x: np.ndarray, y: np.ndarray, items: np.ndarray, seed: int) -> Estimate:
    """Pearson's r, with an interval from resampling `items`."""
    moments = group_sums(items, np.ones(len(x)), x, y, x * x, y * y, x * y)
    n, sx, sy, sxx, syy, sxy = bootstrap_sums(*moments, seed=seed).T
    resampled = (n * sxy - sx * sy) / np.sqrt((n * sxx - sx * sx) * (n * syy - sy * sy))
    return percentile_interval(float(pearson(x, y)), resampled)


def correlations(rated: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Every measure against every rating. For each aspect, `chosen` is the best on Li's Yelp."""
    rows = []
    for (dataset, study), part in rated.groupby(["dataset", "study"], sort=False):
        by_set = {
            str(n): t.reset_index(drop=True).dropna(axis=1, how="all")
            for n, t in part.groupby("scorers", sort=False)
        }
        people = by_set["local"]
        for (aspect, measure), values in _measures(by_set, str(study)).items():
            if f"human_{aspect}" in people:
                known = values.notna().to_numpy()
                x, y = values.to_numpy(float)[known], people[f"human_{aspect}"].to_numpy()[known]
                r = pearson_by_item(x, y, people["item"].to_numpy()[known], seed)
                rho = float(pearson(rankdata(x), rankdata(y)))
                rows.append((dataset, study, aspect, measure, len(x), *r, rho))
    columns = ["dataset", "study", "aspect", "measure", "outputs", "pearson", "low", "high"]
    table = pd.DataFrame(rows, columns=[*columns, "spearman"])
    basis = table[(table[list(CHOSEN_ON)] == pd.Series(CHOSEN_ON)).all(axis=1)]
    best = basis.sort_values("pearson").groupby("aspect")["measure"].last()
    table["chosen"] = table["measure"] == table["aspect"].map(best)
    return table.sort_values("aspect", kind="stable", ignore_index=True)


def preference_tables(li: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """From Li's ratings under one set of scorers: each dataset's preferences, and all together."""
    tables = {
        str(dataset): fitting.preference_table(part, *ratings.li_preferences(part))
        for dataset, part in li.groupby("dataset", sort=False)
    }
    return tables | {UNIVERSAL: pd.concat(tables.values(), ignore_index=True)}


def out_of_fold_fits(li: pd.DataFrame, seed: int) -> Fits:
    """Each aggregate, fitted on each table of preferences. None sees the source that it scores."""
    tables = preference_tables(li)
    return {
        (aggregate, fitted_on): fitting.cross_fit(learner, table, seed)
        for aggregate, learner in fitting.LEARNERS.items()
        for fitted_on, table in tables.items()
    }


def preference_accuracy(li: pd.DataFrame, fits: Fits, seed: int) -> Iterator[dict[str, Any]]:
    """How often each aggregate picks the output that a rater scored higher."""
    for dataset, part in li.groupby("dataset", sort=False):
        sources, aspects = part["source"].to_numpy(), part[ASPECTS].to_numpy()
        raw = 100 * part["target_probability"], 100 * part["sim"], part["pp"]
        scores = {
            ("perplexity alone", ""): -part["pp"].to_numpy(),
            ("G, published t", ""): g_score(*raw, PUBLISHED_T),
            ("J", ""): part["j"].to_numpy(),
            **{key: fit(aspects, sources) for key, fit in fits.items()},
        }
        winners, losers = ratings.li_preferences(part)
        for (aggregate, fitted_on), values in scores.items():
            values = np.nan_to_num(values, nan=-1e9)  # An empty output loses.
            found = fitting.pair_accuracy(values[winners], values[losers], sources[winners], seed)
            keys = {"dataset": dataset, "aggregate": aggregate, "fitted_on": fitted_on}
            yield {**keys, "pairs": len(winners), **found._asdict()}


def system_order(li: pd.DataFrame, fits: Fits, seed: int) -> Iterator[dict[str, Any]]:
    """Spearman's rho between each score's order of Li's seven systems and that of human success.

    G and f are out of fold, from the dataset's own fit and from the universal one.
    """
    for dataset, part in li.groupby("dataset", sort=False):
        scores = {
            (name, on): fits[name, on](part[ASPECTS].to_numpy(), part["source"])
            for name in "Gf"
            for on in (str(dataset), UNIVERSAL)
        }
        others = {"J": "j", "self-BLEU": "bleu", "style accuracy": "acc"}
        scores |= {(name, ""): part[column] for name, column in others.items()}
        human = _by_model(part, ratings.success(part))
        for (name, on), values in scores.items():
            found = order_agreement(_by_model(part, np.nan_to_num(values)), human, seed)
            yield {"dataset": dataset, "score": name, "fitted_on": on, **found._asdict()}


def order_agreement(ours: np.ndarray, human: np.ndarray, seed: int) -> Estimate:
    """Spearman's rho between the systems' means in two tables of sources by systems."""
    shares = np.full(len(human), 1 / len(human))
    draws = np.random.default_rng(seed).multinomial(len(human), shares, RESAMPLES)
    weights = np.vstack([np.ones(len(human)), draws])
    rho = pearson(*(rankdata(_means(weights, side), axis=1) for side in (ours, human)))
    return percentile_interval(rho[0], rho[1:])


def _by_model(part: pd.DataFrame, values: Any) -> np.ndarray:
    table = ratings.by_system(part, pd.Series(np.asarray(values, float), part.index))
    return table.reindex(columns=ratings.LI_MODELS).to_numpy()


def _means(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    return weights @ np.nan_to_num(values) / (weights @ np.isfinite(values))
