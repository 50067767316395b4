"""Fitting the content blend, G and f to the rated sets of many tasks, each of equal weight.

A table `rated` has the columns of `datasets/ratings.py`, `rated_set`, and one set's scores.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize

from pivot_analysis.evaluation.aggregate import fitting
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit
from pivot_analysis.evaluation.aggregate.formulas import j_score
from pivot_analysis.evaluation.recipe import load_recipe
from pivot_analysis.evaluation.scorers import content

PREFERENCES_A_TASK = 4000
LEAST_WEIGHTS = np.array(
    [
        *(0.1, 0.75, 0.25, 0.1, 0.1, 0.01),
        *(0.25, 1.25, 0.75, 0.25, 0.25),
        *(0.25, 0.25, 0.1, 0.1, 0.01, 0.01),
        0.01,
    ]
)
"""For f's ramps of style, similarity and perplexity. Rated systems seldom copy, ignore their source
or scramble it, so the ratings alone leave too little cost on that."""
_RIDGE = 0.02
_DRAWS = 20

Weights = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class TaskFit:
    """G and f, and for the `universal` scorers the blend beneath them."""

    aggregate: AggregateFit
    blend: Weights | None

    @classmethod
    def fit(
        cls, rated: pd.DataFrame, recipe: Mapping[str, str], corpora: Mapping[str, str], seed: int
    ) -> "TaskFit":
        """Fit to all of `rated`, which has the column `overall`."""
        blend = fit_blend(rated) if rated["meaning"].notna().all() else None
        preferences = task_preferences(with_blend(rated, blend) if blend else rated, seed)
        tasks = sorted(rated.dropna(subset="overall")["task"].unique(), key=str.lower)
        credit = f"people's public ratings of {len(tasks)} tasks: {', '.join(tasks)}"
        return cls(AggregateFit.fit(preferences, recipe, corpora, credit, LEAST_WEIGHTS), blend)

    def score(self, scored: pd.DataFrame) -> pd.DataFrame:
        """`scored` with `sim`, `j`, `g` and `f` as this fit has them."""
        scored = with_blend(scored, self.blend) if self.blend else scored
        j = j_score(scored["acc"], scored["sim"], scored["fluent"])
        return scored.assign(j=j, **self.aggregate.scores(scored))


def overall_rating(rated: pd.DataFrame) -> pd.Series:
    """The overall rating, or in a set without one the weakest aspect on the set's own scale.

    People's overall ratings follow their weakest aspect more closely than the sum, which pays a
    copy for its grammar and content. It needs ratings of style and of content.
    """
    aspects = rated[["human_style", "human_content", "human_fluency"]]
    sets = aspects.groupby(rated["rated_set"])
    low, high = sets.transform("min"), sets.transform("max")
    weakest = ((aspects - low) / (high - low)).min(axis=1)
    weakest = weakest.where(aspects.iloc[:, :2].notna().all(axis=1))
    has_overall = rated["human_overall"].groupby(rated["rated_set"]).transform("count") > 0
    return rated["human_overall"].where(has_overall, weakest)


def fit_blend(rated: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Non-negative least squares on the ranks of the content ratings within each set and task.

    The weights are drawn towards equal ones. A part that seldom varies in the ratings therefore
    keeps its say, and a kind of style that has no rated task gets equal weights.
    """
    rated, weights = rated.dropna(subset="human_content"), {}
    for meaning, parts in (load_recipe("universal").similarity.weights or {}).items():
        rows, columns = rated[rated["meaning"] == meaning], [f"part_{name}" for name in parts]
        designs = [_RIDGE**0.5 * np.eye(len(parts))]
        ranks = [designs[0].mean(axis=1)]
        for _, task in rows.groupby("task"):
            sets, share = task.groupby("rated_set"), (len(task) * rows["task"].nunique()) ** -0.5
            designs.append(share * (task[columns] - sets[columns].transform("mean")).to_numpy())
            ranks.append(share * (sets["human_content"].rank(pct=True).to_numpy() - 0.5))
        found = optimize.nnls(np.vstack(designs), np.concatenate(ranks))[0]
        shares = np.diff(np.cumsum(found / found.sum()).round(3), prepend=0).round(3)
        weights[meaning] = dict(zip(parts, shares.tolist(), strict=True))
    return weights


def with_blend(rated: pd.DataFrame, weights: Weights) -> pd.DataFrame:
    """The scores of the `universal` scorers, had their blend these weights."""
    sim = pd.Series(np.nan, rated.index)
    for meaning, rows in rated.groupby("meaning"):
        sim[rows.index] = content.blend(rows, weights[str(meaning)])
    return rated.assign(sim=sim, scaled_sim=100 * sim)


def task_preferences(rated: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Equally many preferences from each task, between any two outputs of one rated set."""
    tables, rng = [], np.random.default_rng(seed)
    for _, rows in rated.dropna(subset="overall").groupby("task"):
        first, second = rng.integers(len(rows), size=(2, _DRAWS * PREFERENCES_A_TASK))
        sets, overall = rows["rated_set"].to_numpy(), rows["overall"].to_numpy()
        won = (sets[first] == sets[second]) & (overall[first] > overall[second])
        tables.append(fitting.preference_table(rows, first[won], second[won])[:PREFERENCES_A_TASK])
    return pd.concat(tables, ignore_index=True)
