"""From sentence scores to a ranking of systems, with intervals and paired tests."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pivot_analysis.audit.coverage import MOST_LOST, coverage
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.result import COPY, RANDOM, ranking_measure
from pivot_analysis.measures import SystemTerms, compare_systems
from pivot_analysis.messages import listing
from pivot_analysis.stats import text_keys

_PATTERN_LETTERS = 200


class Standings(NamedTuple):
    """The tables of the same names in an `EvaluationResult`, and warnings about the ranking."""

    systems: pd.DataFrame
    intervals: pd.DataFrame
    comparisons: pd.DataFrame
    warnings: Sequence[str] = ()


def source_numbers(pairs: pd.DataFrame) -> np.ndarray:
    """A number for each distinct source. Their order is neither the rows' nor the alphabet's."""
    rows, written = pd.factorize(pairs["source"])
    codes, texts = pd.factorize(pd.Series(normalize(written)), sort=True)
    patterns = (str([*map(text.index, text[:_PATTERN_LETTERS])]) for text in texts)
    return text_keys(patterns, 0).argsort(kind="stable").argsort()[codes[rows]]


def standings(
    scored: pd.DataFrame, own: Sequence[str], seed: int, flagged: Collection[str] = ()
) -> Standings:
    """Rank the systems in `scored`. The `flagged` ones follow the others, and the controls them.

    `own` are the user's columns.
    """
    targets = pd.factorize(scored["target"], sort=True)[0]
    sources, is_real = source_numbers(scored), ~scored["control"]
    everything = SystemTerms.of(scored, all_measures(own).values(), sources, targets)
    groups = scored.groupby("system", sort=False)
    terms = {name: everything.take(groups.indices[name]) for name in scored["system"].unique()}
    rows = [
        (name, key, *estimate)
        for name, each in terms.items()
        for key, estimate in each.estimates(seed).items()
    ]
    intervals = pd.DataFrame(rows, columns=["system", "metric", "value", "low", "high"])
    values = intervals.pivot(index="system", columns="metric", values="value")
    table = pd.DataFrame({"control": groups["control"].first(), "pairs": groups.size()})
    table = table.join(values[list(dict.fromkeys(["score", *intervals["metric"]]))])
    missing, uneven = coverage(scored["system"][is_real], sources[is_real], flagged)
    table.insert(2, "missing", missing)
    if flagged:
        table.insert(1, "flagged", table.index.isin(flagged))
    if key := ranking_measure(table):
        table = table.sort_index().sort_values(key, ascending=False, kind="stable")
        table = table.iloc[np.argsort(~competing(table, key).to_numpy(), kind="stable")]
    table = table.sort_values(list(table.filter(["control", "flagged"])), kind="stable")
    tests = compare_systems({name: terms[name] for name in table.index}, seed)
    return Standings(table, intervals, tests, [*uneven, *_ranking_warnings(table, tests, flagged)])


def entered(systems: pd.DataFrame, key: str) -> pd.Series:
    """Which systems have a measure, and are neither controls nor `flagged`."""
    return systems[key].notna() & ~systems.filter(["control", "flagged"]).any(axis="columns")


def competing(systems: pd.DataFrame, key: str) -> pd.Series:
    """Which of the `entered` systems can be the best in a measure.

    A mean rises when the hardest sources are left out. So a system must have nearly all sources,
    and for a perplexity it must have failed about as seldom as any.
    """
    counts = systems.reindex(columns=["pairs", "missing", "failed"]).fillna(0)
    due = (counts["pairs"] + counts["missing"]).where(entered(systems, key))
    lost = counts["missing"] / due.min() + counts["failed"] * key.startswith("pp") / due
    return lost <= lost.min() + MOST_LOST


def _ranking_warnings(
    ranked: pd.DataFrame, comparisons: pd.DataFrame, flagged: Collection[str]
) -> Iterator[str]:
    """Where the ranking says less than it seems to."""
    tests = comparisons.set_index(["metric", "a", "b"]).to_dict("index")
    real = list(ranked.index[~ranked["control"]])
    for control, key, measure in ((COPY, "acc", "style accuracy"), (RANDOM, "sim", "similarity")):
        against = {
            name: tests[key, name, control] for name in real if (key, name, control) in tests
        }
        worse = [name for name, t in against.items() if t["p"] < 0.05 and t["difference"] < 0]
        level = [name for name, t in against.items() if t["p"] >= 0.05]
        for names, verdict in ((worse, "Clearly worse"), (level, "Not clearly better")):
            if names:
                yield f"{verdict} than {control} in {measure}: {listing(names)}."
    key = ranking_measure(ranked) or ""
    sound = [name for name in real if name not in flagged]
    if not (key and sound):
        return
    for control in ranked.index[ranked["control"]]:
        gaps = [tests[key, n, control]["difference"] for n in sound if (key, n, control) in tests]
        if len(gaps) == ranked.loc[sound, key].count() > 0 and max(gaps) < 0:
            yield (
                f"{control} has a higher `{key}` than every system on the pairs that they share, "
                "so it shows no system to be useful."
            )
            return
    if len(sound) > 1 and ranked.loc[sound[:2], key].notna().all():
        lead = tests.get((key, *sound[:2]))
        if not lead or lead["p"] >= 0.05 or lead["difference"] <= 0:
            yield f"No paired test shows that {sound[0]} is better than {sound[1]}."
