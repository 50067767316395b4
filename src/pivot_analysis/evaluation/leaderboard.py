"""From sentence scores to a ranking of systems, with intervals, controls and paired tests."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.result import COPY, RANDOM
from pivot_analysis.evaluation.scorers.corpus_models import Sample
from pivot_analysis.evaluation.scorers.retention import KINDS
from pivot_analysis.evaluation.scorers.similarity import corpus_bleu
from pivot_analysis.messages import listing
from pivot_analysis.stats import bootstrap_sums, holm, paired_mean_tests, percentile_interval

COMPARED = ("score", "acc", "sim")
_MEANS = (
    *("score", "acc", "sim", "intensity", "g", "j", "fluent", "chrf", "sim_encoder"),
    *("sim_vectors", "sim_vectors_corpus_mask", "sim_vectors_outside_mask"),
    *("chrf_corpus_mask", "chrf_outside_mask"),
)
_PERPLEXITIES = ("pp", "pp_corpus")
Ratio = tuple[np.ndarray, np.ndarray]


def with_controls(
    pairs: pd.DataFrame, real: Sample, classes: Sequence[str], seed: int
) -> pd.DataFrame:
    """`pairs`, then each task answered by its own source and by a real target-class sentence."""
    tasks = pairs[~pd.Series(task_numbers(pairs)).duplicated().to_numpy()][["source", "target"]]
    rng, drawn = np.random.default_rng([seed, 5]), np.full(len(tasks), "", dtype=object)
    for label, name in enumerate(classes):
        asked = (tasks["target"] == name).to_numpy()
        drawn[asked] = rng.choice(np.array(real.texts, object)[real.labels == label], asked.sum())
    controls = [
        tasks.assign(system=COPY, output=tasks["source"], control=True),
        tasks.assign(system=RANDOM, output=drawn, control=True),
    ]
    return pd.concat([pairs.assign(control=False), *controls], ignore_index=True)


def task_numbers(pairs: pd.DataFrame) -> np.ndarray:
    """Rows of different systems share a number if they rewrite one source towards one target."""
    keys = pairs[["system", "target"]].assign(source=normalize(pairs["source"]))
    keys["repeat"] = keys.groupby(list(keys)).cumcount()
    return keys.groupby(["source", "target", "repeat"], sort=False).ngroup().to_numpy()


def _ratios(scored: pd.DataFrame, own: Sequence[str]) -> dict[str, Ratio]:
    """Each statistic as every pair's part of a numerator and of a denominator."""
    ratios = {}
    for name in (name for name in (*_MEANS, *own) if name in scored):
        values = scored[name].to_numpy(float)
        ratios[name] = np.nan_to_num(values), np.isfinite(values)
    for name in _PERPLEXITIES:
        tokens = scored[f"{name}_tokens"].to_numpy()
        ratios[name] = np.nan_to_num(np.log(scored[name].to_numpy(float))) * tokens, tokens
    counts = {kind: (scored[f"{kind}_kept"].to_numpy(), scored[kind].to_numpy()) for kind in KINDS}
    ratios["retention"] = tuple(np.sum(list(counts.values()), axis=0))
    ratios |= {f"retention_{kind}": both for kind, both in counts.items()}
    if "by_content" in scored:
        ratios["success_by_content"] = scored["by_content"].to_numpy(), scored["acc"].to_numpy()
    return ratios


def system_intervals(scored: pd.DataFrame, own: Sequence[str], seed: int) -> pd.DataFrame:
    """`system`, `metric`, `value`, `low` and `high`. Perplexity is pooled over all tokens."""
    rows = []
    for system, part in scored.groupby("system", sort=False):
        ratios = _ratios(part, own)
        sums = bootstrap_sums(*(side for both in ratios.values() for side in both), seed=seed)
        with np.errstate(divide="ignore", invalid="ignore"):
            resampled = sums[:, ::2] / sums[:, 1::2]
            for column, (metric, (top, bottom)) in enumerate(ratios.items()):
                found = percentile_interval(top.sum() / bottom.sum(), resampled[:, column])
                rows.append(
                    (system, metric, *(np.exp(found) if metric in _PERPLEXITIES else found))
                )
    return pd.DataFrame(rows, columns=["system", "metric", "value", "low", "high"])


def rank_systems(scored: pd.DataFrame, intervals: pd.DataFrame) -> pd.DataFrame:
    """A row for each system and control, best first, with a column for each statistic."""
    values = intervals.pivot(index="system", columns="metric", values="value")
    groups = scored.groupby("system", sort=False)
    table = pd.DataFrame({"control": groups["control"].first(), "pairs": groups.size()})
    first = ["score", "acc", "sim", "pp"]
    table = table.join(values[list(dict.fromkeys([*first, *intervals["metric"]]))])
    table["bleu"] = [corpus_bleu(normalize(p["source"]), normalize(p["output"])) for _, p in groups]
    return table.sort_values("score", ascending=False, kind="stable")


def compare_systems(scored: pd.DataFrame, order: Sequence[str], seed: int) -> pd.DataFrame:
    """`a` minus `b` on the tasks that both have, where `a` comes first in `order`.

    Two systems that share less than half of the smaller one's tasks are not compared. `p_holm`
    corrects each metric for the number of comparisons.
    """
    by_task = scored.assign(task=task_numbers(scored))
    sizes, tables = scored["system"].value_counts(), []
    for metric in COMPARED:
        wide = by_task.pivot(index="task", columns="system", values=metric).astype(float)
        gaps = {(a, b): wide[a] - wide[b] for a, b in combinations(order, 2)}
        gaps = {k: gap for k, gap in gaps.items() if 2 * gap.count() >= sizes[list(k)].min()}
        tests = paired_mean_tests(np.column_stack(list(gaps.values())), seed)
        table = pd.DataFrame(
            [(*k, metric, g.count(), *t) for (k, g), t in zip(gaps.items(), tests, strict=True)],
            columns=["a", "b", "metric", "pairs", "difference", "low", "high", "p"],
        )
        tables.append(table.assign(p_holm=holm(table["p"].to_numpy())))
    return pd.concat(tables, ignore_index=True)


def warnings(systems: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    """Where the ranking says less than it seems to."""
    real = list(systems.index[~systems["control"]])
    tests = comparisons[comparisons["metric"] == "score"]
    beaten = tests[tests["a"].isin(real) & (tests["low"] > 0)]
    found = []
    for control in (COPY, RANDOM):
        winners = set(beaten.loc[beaten["b"] == control, "a"])
        winners |= set(tests.loc[(tests["a"] == control) & (tests["high"] < 0), "b"])
        if weak := [name for name in real if name not in winners]:
            found.append(f"Not clearly better than {control}: {listing(weak)}.")
    if len(real) > 1:
        lead = tests[(tests["a"] == real[0]) & (tests["b"] == real[1])]
        if lead.empty:
            found.append(
                f"{real[0]} and {real[1]} rewrote different sources, so their order says little."
            )
        elif lead["low"].iloc[0] <= 0:
            found.append(f"The lead of {real[0]} over {real[1]} is within its 95% interval.")
    return found
