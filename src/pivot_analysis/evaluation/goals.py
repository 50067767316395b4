"""The agreement with people that the evaluation aims at, and whether a run reaches it."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from pivot_analysis.datasets.ratings import MIR
from pivot_analysis.evaluation.plan import COPY, RANDOM

COLUMNS = ["goal", "measure", "value", "low", "high", "target", "met"]
_ORDERS = (("DeleteAndRetrieve", "StyleEmbedding"), ("Human", COPY), ("Human", RANDOM))


def _rows(table: pd.DataFrame, **equal: Any) -> list[dict[Any, Any]]:
    wanted = {"dataset": "yelp", **equal}
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)].to_dict("records")


def _goals(tables: Mapping[str, pd.DataFrame], scorers: str) -> Iterator[tuple[Any, ...]]:
    for aspect, title, target in (("content", "Content", 0.53), ("style", "Intensity", 0.60)):
        for row in _rows(tables["correlations"], study=MIR, aspect=aspect, chosen=True):
            found = row["pearson"], row["low"], row["high"]
            yield f"{title}: Pearson with Mir's ratings", row["measure"], *found, target
    for aggregate, target in (("G", 0.69), ("f", 0.73)):
        which = {"scorers": scorers, "aggregate": aggregate, "fitted_on": "yelp"}
        for row in _rows(tables["preferences"], **which):
            found = row["value"], row["low"], row["high"]
            measure = f"{aggregate}, {scorers}, yelp fit"
            yield "Held-out pairs of Li's Yelp ratings", measure, *found, target
    for row in _rows(tables["system_order"], scorers=scorers, score="f"):
        found = row["value"], row["low"], row["high"]
        measure = f"f, {scorers}, {row['fitted_on']} fit"
        yield "Order of Li's seven Yelp systems: Spearman", measure, *found, 0.75
    for better, worse in _ORDERS:
        for a, b, sign in ((better, worse, 1), (worse, better, -1)):
            for row in _rows(tables["comparisons"], a=a, b=b, metric="score"):
                found = sign * row["difference"], *sorted((sign * row["low"], sign * row["high"]))
                yield f"Score of {better} minus {worse}", f"default, {scorers}", *found, 0.0


def goal_table(tables: Mapping[str, pd.DataFrame], scorers: str) -> pd.DataFrame:
    """Each goal that Yelp's results bear on. It is `met` if the value itself reaches the target."""
    table = pd.DataFrame(_goals(tables, scorers), columns=COLUMNS[:-1])
    return table.assign(met=(table["value"] >= table["target"]) & (table["value"] > 0))
