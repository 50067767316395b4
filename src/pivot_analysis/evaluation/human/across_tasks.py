"""Fitting to the rated sets of many tasks, how well each measure agrees, and how cheats fare.

`rated` has the columns of `datasets/ratings.py`, `rated_set` and the outputs' scores, once for each
set of `scorers`. Tasks weigh the same, and every fit is scored on a task that it has not seen.
Intervals resample sources.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.stats import rankdata

from pivot_analysis import stats
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.datasets import ratings
from pivot_analysis.datasets.declarations import RatedSet
from pivot_analysis.evaluation.aggregate import fitting
from pivot_analysis.evaluation.aggregate.fitting import AggregateFit
from pivot_analysis.evaluation.aggregate.formulas import j_score
from pivot_analysis.evaluation.recipe import load_recipe
from pivot_analysis.evaluation.scorers import content
from pivot_analysis.measures import Measure, SystemTerms
from pivot_analysis.stats import Estimate

MEAN, LANGUAGES = "mean", "other languages"
"""In place of a set's name: the mean over the `headline` sets, and over those not in English."""
_BASELINES = {
    "bleu": "self-BLEU",
    "chrf": "self-chrF",
    "chrf_corpus_mask": "self-chrF, corpus mask",
    "chrf_outside_mask": "self-chrF, outside list",
    "sim_vectors": "word vectors",
    "sim_vectors_corpus_mask": "word vectors, corpus mask",
    "sim_vectors_outside_mask": "word vectors, outside list",
    "sim_encoder": "MiniLM cosine",
}
_F = Measure("f", "Score", "The fitted f.")
_ASPECTS = {"style": "scaled_style", "content": "sim", "fluency": "fluency"}
_LEAST_SYSTEMS = 6
PREFERENCES_A_TASK = 4000
LEAST_WEIGHTS = np.r_[
    (0.1, 0.75, 0.25, 0.1, 0.1, 0.01),
    (0.25, 1.25, 0.75, 0.25, 0.25),
    (0.25, 0.25, 0.1, 0.1, 0.01, 0.01, 0.01),
]
"""For f's ramps of style, similarity and perplexity. Rated systems seldom copy, ignore their source
or scramble it, so the ratings alone leave too little cost on that."""
_RIDGE = 0.02
_DRAWS = 20

Weights = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class TaskAgreement:
    """The tables `correlations`, `system_order` and `cheats`, and what was fitted to all tasks."""

    tables: dict[str, pd.DataFrame]
    fits: dict[str, AggregateFit]
    blend: Weights | None


def task_agreement(
    rated: pd.DataFrame,
    cheats: pd.DataFrame,
    declared: Mapping[str, RatedSet],
    recipes: Mapping[str, Mapping[str, str]],
    corpora: Mapping[str, str],
    seed: int,
) -> TaskAgreement:
    """Fit and test each set of scorers. `corpora` has the corpora's names by digest."""
    rated = rated.assign(overall=overall_rating(rated), fluency=-np.log(rated["pp"]))
    rated["fitted"] = rated["rated_set"].map(lambda name: not declared[name].report_only)
    scored, tricked, fits, blend = {}, [], {}, None
    for name, recipe in recipes.items():
        own = rated[rated["scorers"] == name]
        # The sentiment scorers differ from these only in a classifier that suits one task.
        others = rated[(rated["scorers"] == "pretrained") & ~rated["task"].isin(own["task"])]
        known = pd.concat([own, others] if name == "sentiment" else [own]).query("fitted")
        fit = partial(TaskFit.fit, recipe=recipe, corpora=corpora, seed=seed)
        whole = fit(known)
        fits[name], blend = whole.aggregate, whole.blend or blend
        tasks = {task: fit(known[known["task"] != task]) for task in own["task"].unique()}
        held_out = pd.concat(tasks[task].score(rows) for task, rows in own.groupby("task"))
        shipped = whole.score(own)
        held_out = held_out.loc[own.index].assign(
            shipped_f=shipped["f"], shipped_sim=shipped["sim"]
        )
        scored[name] = held_out
        for task, rows in cheats[cheats["scorers"] == name].groupby("task", sort=False):
            by_fit = {"shipped": whole, "task held out": tasks[task]}
            tricked += [each.score(rows).assign(fit=label) for label, each in by_fit.items()]
    tables = {
        "correlations": _correlations(scored, declared, seed),
        "system_order": _system_order(scored, declared, seed),
        "cheats": pd.DataFrame(row for rows in tricked for row in _cheats(rows, seed)),
    }
    return TaskAgreement(tables, fits, blend)


def _measures(rows: pd.DataFrame, scorers: str) -> Iterator[tuple[str, str, Any]]:
    """For each aspect of the ratings, the measures of one set of scorers, with their names."""
    for aspect, column in _ASPECTS.items():
        yield aspect, f"{scorers} {aspect}", rows[column]
        yield "overall", f"{scorers} {aspect}", rows[column]
    for label, column in {"f": "f", "G": "g", "J": "j", "f, as shipped": "shipped_f"}.items():
        yield "overall", f"{scorers} {label}", rows[column]
    if scorers == "universal":
        yield "content", "universal content, as shipped", rows["shipped_sim"]
        yield "content", "STS cross-encoder", rows["part_sts"]
    for column, label in _BASELINES.items():
        takers = ["pretrained"] if column == "sim_encoder" else ["local", "multilingual"]
        if scorers in takers and column in rows:
            aspects = ["content"] if column.endswith("_mask") else ["content", "overall"]
            yield from ((aspect, label, rows[column]) for aspect in aspects)


def _correlations(
    scored: Mapping[str, pd.DataFrame], declared: Mapping[str, RatedSet], seed: int
) -> pd.DataFrame:
    found = []
    for scorers, table in scored.items():
        for name, rows in table.groupby("rated_set", sort=False):
            for aspect, measure, values in _measures(rows, scorers):
                rating = rows["overall" if aspect == "overall" else f"human_{aspect}"]
                both = pd.DataFrame({"x": values, "y": rating, "item": rows["item"]}).dropna()
                if len(both):
                    rho = _spearman(both, declared[str(name)].paired, seed)
                    found.append((aspect, measure, name, len(both), *rho))
    columns = ["aspect", "measure", "rated_set", "outputs", "spearman", "low", "high"]
    table = pd.DataFrame(found, columns=columns)
    content = table[table["aspect"] == "content"]
    for measure, name, rows in _groups_for_means(content, declared):
        found.append(("content", measure, name, rows["outputs"].sum(), *_mean(rows)))
    return pd.DataFrame(found, columns=columns).sort_values("aspect", kind="stable")


def _groups_for_means(
    table: pd.DataFrame, declared: Mapping[str, RatedSet]
) -> Iterator[tuple[Any, str, pd.DataFrame]]:
    """Each measure's rows of all the `headline` sets, and of all the other languages."""
    groups = {
        MEAN: [name for name, each in declared.items() if each.headline],
        LANGUAGES: [name for name, each in declared.items() if not each.english],
    }
    for name, sets in groups.items():
        for measure, rows in table[table["rated_set"].isin(sets)].groupby("measure", sort=False):
            if len(rows) == len(sets):
                yield measure, name, rows


def _mean(rows: pd.DataFrame) -> Estimate:
    """The mean correlation over sets, whose errors are independent."""
    mean = rows["spearman"].mean()
    half = float(np.linalg.norm(rows["high"] - rows["low"])) / 2 / len(rows)
    return Estimate(mean, mean - half, mean + half)


def _spearman(both: pd.DataFrame, paired: bool, seed: int) -> Estimate:
    """In a paired set, only the difference between a comparison's two outputs has a meaning."""
    sides = both[["x", "y"]]
    if paired:
        sides = sides - sides.groupby(both["item"]).transform("mean")
    x, y = (rankdata(sides[side]) / len(both) for side in "xy")
    moments = stats.group_sums(both["item"].to_numpy(), np.ones(len(x)), x, y, x * x, y * y, x * y)
    n, sx, sy, sxx, syy, sxy = stats.bootstrap_sums(*moments, seed=seed).T
    with np.errstate(divide="ignore", invalid="ignore"):
        resampled = (n * sxy - sx * sy) / np.sqrt((n * sxx - sx * sx) * (n * syy - sy * sy))
    return stats.percentile_interval(float(stats.pearson(x, y)), resampled)


def _order_agreement(ours: np.ndarray, human: Sequence[np.ndarray], seed: int) -> Estimate:
    """Spearman's rho between the systems' means in `ours` and the product of those in `human`.

    All are tables of sources by systems.
    """
    shares = np.full(len(ours), 1 / len(ours))
    draws = np.random.default_rng(seed).multinomial(len(ours), shares, stats.RESAMPLES)
    weights = np.vstack([np.ones(len(ours)), draws])
    first, *others = (
        weights @ np.nan_to_num(side) / (weights @ np.isfinite(side)) for side in (ours, *human)
    )
    rho = stats.pearson(rankdata(first, axis=1), rankdata(np.prod(others, axis=0), axis=1))
    return stats.percentile_interval(rho[0], rho[1:])


def _peoples_order(rows: pd.DataFrame, declared: RatedSet) -> list[pd.DataFrame]:
    """Tables of sources by systems. The product of their means orders the systems."""
    if declared.study == ratings.LI:
        return [ratings.by_system(rows, 1.0 * ratings.success(rows))[ratings.LI_MODELS]]
    columns = ratings.RATED if declared.product else ["overall"]
    return [ratings.by_system(rows, rows[column]) for column in columns]


def _system_order(
    scored: Mapping[str, pd.DataFrame], declared: Mapping[str, RatedSet], seed: int
) -> pd.DataFrame:
    found = []
    for scorers, table in scored.items():
        for name, rows in table.dropna(subset="overall").groupby("rated_set", sort=False):
            human = _peoples_order(rows, declared[str(name)])
            systems = human[0].shape[1]
            for aspect, measure, values in _measures(rows, scorers):
                if aspect == "overall" and systems >= _LEAST_SYSTEMS:
                    tables = (ratings.by_system(rows, values), *human)
                    ours, *theirs = (each.reindex_like(human[0]).to_numpy() for each in tables)
                    found.append((name, systems, measure, *_order_agreement(ours, theirs, seed)))
    columns = ["rated_set", "systems", "measure", "spearman", "low", "high"]
    for measure, name, rows in _groups_for_means(pd.DataFrame(found, columns=columns), declared):
        found.append((name, rows["systems"].max(), measure, *_mean(rows)))
    return pd.DataFrame(found, columns=columns)


def _cheats(rows: pd.DataFrame, seed: int) -> Iterator[dict[str, Any]]:
    """Each mean f. A cheat `loses` if it is below every system, and `p` is its weakest test."""
    terms = {
        name: SystemTerms.of(
            own, [_F], stats.text_keys(normalize(own["source"]), seed), [0] * len(own)
        )
        for name, own in rows.groupby("system", sort=False)
    }
    keys = rows.iloc[0][["scorers", "corpus", "fit"]].to_dict()
    real = list(rows.loc[~rows["control"].astype(bool), "system"].unique())
    for name, own in terms.items():
        score, low, high = own.estimates(seed)["f"]
        row = {"system": name, "pairs": len(own.sources), "score": score, "low": low, "high": high}
        if name not in real:
            tests = [own.minus(terms[system], seed)["f"][1] for system in real]
            row |= {"loses": all(t.value < 0 for t in tests), "p": max(t.p for t in tests)}
        yield keys | row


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
