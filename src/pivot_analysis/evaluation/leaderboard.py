"""From sentence scores to a ranking of systems, with intervals and paired tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.result import COPY, RANDOM, ranking_measure
from pivot_analysis.measures import SystemTerms, compare_systems
from pivot_analysis.messages import listing, plural
from pivot_analysis.stats import text_keys

_MOST_LOST = 0.05
_PATTERN_LETTERS = 200


class Standings(NamedTuple):
    """The tables of the same names in an `EvaluationResult`."""

    systems: pd.DataFrame
    intervals: pd.DataFrame
    comparisons: pd.DataFrame


def source_numbers(pairs: pd.DataFrame) -> np.ndarray:
    """A number for each distinct source. Their order is neither the rows' nor the alphabet's."""
    rows, written = pd.factorize(pairs["source"])
    codes, texts = pd.factorize(pd.Series(normalize(written)), sort=True)
    patterns = (str([*map(text.index, text[:_PATTERN_LETTERS])]) for text in texts)
    return text_keys(patterns, 0).argsort(kind="stable").argsort()[codes[rows]]


def standings(scored: pd.DataFrame, own: Sequence[str], seed: int) -> Standings:
    """Rank the systems in `scored`, and put the controls last. `own` are the user's columns."""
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
    has = _sources_by_system(scored[is_real], sources[is_real])
    found = has.groupby("system")["expected"].sum()
    table.insert(2, "missing", has["source"][has["expected"]].nunique() - found)
    if key := ranking_measure(table):
        table = table.sort_index().sort_values(key, ascending=False, kind="stable")
        table = table.iloc[np.argsort(~competing(table, key).to_numpy(), kind="stable")]
    table = table.sort_values("control", kind="stable")
    tests = compare_systems({name: terms[name] for name in table.index}, seed)
    return Standings(table, intervals, tests)


def competing(systems: pd.DataFrame, key: str) -> pd.Series:
    """Which systems can be the best in a measure.

    A mean rises when the hardest sources are left out. So a system must have nearly all sources,
    and for a perplexity it must have failed about as seldom as any.
    """
    counts = systems.reindex(columns=["missing", "failed"]).fillna(0)
    lost = counts["missing"] + counts["failed"] * key.startswith("pp")
    share = (lost / (systems["pairs"] + counts["missing"])).where(systems[key].notna())
    return share.where(~systems["control"]).pipe(lambda real: real <= real.min() + _MOST_LOST)


def ranking_warnings(pairs: pd.DataFrame, found: Standings) -> Iterator[str]:
    """Where the ranking of the systems in `pairs` says less than it seems to."""
    ranked = found.systems
    yield from _uneven_sources(pairs, ranked["missing"])
    tests = found.comparisons.set_index(["metric", "a", "b"]).to_dict("index")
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
    behind = {b: test for (metric, a, b), test in tests.items() if (metric, a) == (key, real[0])}
    for control in ranked.index[ranked["control"]]:
        if control in behind and behind[control]["difference"] < 0:
            yield (
                f"{control} has a higher `{key}` than the best system on the "
                f"{plural(behind[control]['pairs'], 'pair')} that they share, so it shows no "
                "system to be useful."
            )
            return
    if key and len(real) > 1 and ranked.loc[real[:2], key].notna().all():
        lead = behind.get(real[1])
        if not lead or lead["p"] >= 0.05 or lead["difference"] <= 0:
            yield f"No paired test shows that {real[0]} is better than {real[1]}."


def _sources_by_system(pairs: pd.DataFrame, sources: np.ndarray) -> pd.DataFrame:
    """Each `system`'s distinct sources, and whether each `source` is `expected` of all.

    Those are the ones that half of the systems have, and the others of a system with nearly all
    of these: two systems may have dropped the same hard sources.
    """
    has = pairs[["system"]].assign(source=sources).drop_duplicates()
    is_common = has.groupby("source").transform("size") >= has["system"].nunique() / 2
    covered = is_common.groupby(has["system"]).transform("sum")
    is_complete = covered >= max((1 - _MOST_LOST) * has["source"][is_common].nunique(), 1)
    return has.assign(expected=has["source"].isin(has["source"][is_common | is_complete]))


def _uneven_sources(pairs: pd.DataFrame, missing: pd.Series) -> Iterator[str]:
    """A warning if some systems have `missing` sources, or else sources that most lack."""
    codes, texts = pd.factorize(pairs["source"])
    has = _sources_by_system(pairs, np.array(normalize(texts), object)[codes])
    missing = missing[has["system"].unique()].astype(int)
    if missing.any():
        groups = missing[missing > 0].groupby(missing).groups
        counts = "; ".join(f"{n:,} from {listing(names)}" for n, names in groups.items())
        yield (
            f"Of {has['source'][has['expected']].nunique():,} sources, some "
            f"are missing: {counts}. A system that lacks over {_MOST_LOST:.0%} more than another "
            "is ranked after it, and is never the best. The paired comparisons use shared sources "
            "only."
        )
    elif extra := listing(has["system"][~has["expected"]].unique()):
        yield (
            f"The means of {extra} include sources that are missing from most systems. Go by the "
            "paired comparisons."
        )
