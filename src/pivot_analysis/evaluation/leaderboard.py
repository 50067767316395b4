"""From sentence scores to a ranking of systems, with intervals and paired tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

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
    and for a perplexity it must have failed about as seldom as any. It must not be `flagged`.
    """
    counts = systems.reindex(columns=["pairs", "missing", "failed", "flagged"]).fillna(0)
    is_entered = ~systems["control"] & (counts["flagged"] == 0) & systems[key].notna()
    due = (counts["pairs"] + counts["missing"]).where(is_entered)
    lost = counts["missing"] / due.min() + counts["failed"] * key.startswith("pp") / due
    return lost <= lost.min() + _MOST_LOST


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
    """Each `system`'s distinct sources, and whether each `source` is `expected` of all."""
    has = pairs[["system"]].assign(source=sources).drop_duplicates()
    expected = [_expected(has[has["system"].isin(group)]) for group in _on_main_test_set(has)]
    return has.assign(expected=has["source"].isin(pd.concat(expected)))


def _on_main_test_set(has: pd.DataFrame) -> list[pd.Index]:
    """The systems that rewrite the test set that most do, and of several such, the largest.

    A system is on another's test set if that one has half its sources. A tie gives several groups.
    """
    (rows, names), columns = pd.factorize(has["system"]), pd.factorize(has["source"])[0]
    table = sparse.csr_array((np.ones(len(has)), (rows, columns)))
    shared = (table @ table.T).toarray()
    sizes = shared.diagonal()
    members = shared >= sizes / 2
    is_main = members.sum(axis=1) == members.sum(axis=1).max()
    is_main &= sizes >= (1 - _MOST_LOST) * sizes[is_main].max()
    return [names[group] for group in np.unique(members[is_main], axis=0)]


def _expected(has: pd.DataFrame) -> pd.Series:
    """The sources that half of the systems have, and all of a larger system with nearly all those.

    Two systems may have dropped the same hard sources.
    """
    is_common = has.groupby("source").transform("size") >= has["system"].nunique() / 2
    own, common = is_common.groupby(has["system"]), has["source"][is_common].nunique()
    is_complete = own.transform("sum") >= (1 - _MOST_LOST) * common
    return has["source"][is_common | is_complete & (own.transform("size") > common)]


def _uneven_sources(pairs: pd.DataFrame, missing: pd.Series) -> Iterator[str]:
    """Warnings of systems on another test set, with `missing` sources, or with extra ones."""
    codes, texts = pd.factorize(pairs["source"])
    has = _sources_by_system(pairs, np.array(normalize(texts), object)[codes])
    total = has["source"][has["expected"]].nunique()
    is_apart = has.groupby("system", sort=False)["expected"].mean() < 0.5
    is_apart &= missing[is_apart.index] > total / 2
    if is_apart.any():
        yield (
            f"Ranked after the others and never the best, since their sources are not the {total:,}"
            f" of the main test set: {listing(is_apart.index[is_apart])}."
        )
    has = has[~has["system"].map(is_apart)]
    missing = missing[has["system"].unique()].astype(int)
    if missing.any():
        groups = missing[missing > 0].groupby(missing).groups
        counts = "; ".join(f"{n:,} from {listing(names)}" for n, names in groups.items())
        yield (
            f"Of {total:,} sources, some are missing: {counts}. A system that lacks over "
            f"{_MOST_LOST:.0%} more than another is ranked after it, and is never the best. The "
            "paired comparisons use shared sources only."
        )
    elif extra := listing(has["system"][~has["expected"]].unique()):
        yield (
            f"The means of {extra} include sources that are missing from most systems. Go by the "
            "paired comparisons."
        )
