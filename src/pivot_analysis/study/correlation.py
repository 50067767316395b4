"""Figure 3: how well a classifier's accuracy predicts the success of transfer."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from pivot_analysis.stats import RESAMPLES, Z, pearson
from pivot_analysis.study.published_values import (
    published_success,
    published_tables,
    published_value,
)
from pivot_analysis.study.results import Results

CLASSIFIERS = (("pivot", "paper"), ("pivot", "released"), ("logistic", ""), ("cnn", ""))
SERIES = ["rates", "accuracies", "classifier", "protocol"]
POINT_COLUMNS = [*SERIES, "dataset", "edition", "kind", "accuracy", "success", "status", "model"]
MIN_DATASETS = 3
# Up to this many datasets, every permutation is tried.
EXACT_DATASETS = 8


def correlate(points: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
    """Pearson's r of `accuracy` and `success`, and the fitted line.

    `p` takes the points as independent, as the paper does. `p_by_dataset` permutes accuracies
    among datasets and the interval is Fisher's for that many, since a dataset's points share x.
    """
    group, _ = pd.factorize(points["dataset"])
    x, y, n = points["accuracy"].to_numpy(float), points["success"].to_numpy(float), group.max() + 1
    x_of = np.bincount(group, x) / np.bincount(group)
    r, rng = float(pearson(x, y)), np.random.default_rng(seed)
    if n <= EXACT_DATASETS:
        orders = np.array(list(permutations(range(n))))
    else:
        shuffles = rng.permuted(np.tile(np.arange(n), (20 * RESAMPLES, 1)), axis=1)
        orders = np.vstack([np.arange(n), shuffles])
    as_strong = np.abs(pearson(x_of[orders][:, group], y)) >= abs(r) - 1e-12
    half = Z / np.sqrt(n - 3) if n > 3 else np.inf
    low, high = np.tanh(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)) + np.array([-half, half]))
    t = abs(r) * np.sqrt((len(x) - 2) / max(1 - r * r, 1e-300))
    slope = r * y.std() / x.std() if np.isfinite(r) else np.nan
    return {
        "points": len(x),
        "datasets": n,
        "r": r,
        "low": low,
        "high": high,
        "p": 2 * stdtr(len(x) - 2, -t),
        "p_by_dataset": as_strong.mean() if np.isfinite(r) else np.nan,
        "r_of_means": float(pearson(x_of, np.bincount(group, y) / np.bincount(group))),
        "slope": slope,
        "intercept": y.mean() - slope * x.mean(),
    }


def _points(results: Results) -> Iterator[dict[str, Any]]:
    cited = published_success()[["dataset", "success", "status", "model"]].to_dict("records")
    swapped = [
        {"dataset": row["dataset"], "success": 100 * row["value"], "status": "measured"}
        for row in results.rows("swap", rewrite="swap")
    ]
    for classifier, protocol in CLASSIFIERS:
        measured = results.test_accuracies(classifier, protocol)
        series = {"accuracies": "measured", "classifier": classifier, "protocol": protocol}
        for rates, successes in (("published", cited), ("pivot swap", swapped)):
            for point in successes:
                row = measured.get(point["dataset"])
                if row and (rates != "published" or results.has_published_values(row["dataset"])):
                    where = {"rates": rates, "edition": row["edition"], "kind": row["kind"]}
                    yield {**series, **where, **point, "accuracy": 100 * row["value"]}
    table2 = published_tables().query("item == 'table2' and metric == 'test_accuracy'")
    where = dict.fromkeys(("rates", "accuracies", "edition", "kind"), "published")
    for classifier, point in product(table2["system"].unique(), cited):
        accuracy = published_value(point["dataset"], classifier, "test_accuracy")
        yield {**where, **point, "classifier": classifier, "protocol": "", "accuracy": accuracy}


def correlation_points(results: Results) -> pd.DataFrame:
    """The points of every version of Figure 3, in percent.

    `rates` are the `published` ones or those of our `pivot swap`, and `accuracies` are `measured`
    or `published`.
    """
    return pd.DataFrame(_points(results), columns=POINT_COLUMNS).fillna({"model": "PivotSwap"})


def correlations(points: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """`correlate` for each series. The `headline` scope leaves stand-ins out; `all` has them."""
    rows = []
    for key, series in points.groupby(SERIES, sort=False):
        for scope, kept in (("headline", series[series["kind"] != "stand-in"]), ("all", series)):
            if kept["dataset"].nunique() >= MIN_DATASETS:
                keys = dict(zip(SERIES, key, strict=True)) | {"scope": scope}
                kinds = ", ".join(sorted(set(kept["kind"])))
                rows.append({**keys, "kinds": kinds, **correlate(kept, seed)})
    return pd.DataFrame(rows)
