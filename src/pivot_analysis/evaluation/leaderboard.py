"""From sentence scores to a ranking of systems, with intervals and paired tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from pivot_analysis.evaluation.controls import source_numbers
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.result import COPY, RANDOM, ranking_measure
from pivot_analysis.measures import SystemTerms, compare_systems
from pivot_analysis.messages import listing, plural

_MOST_LOST = 0.05


class Standings(NamedTuple):
    """The tables of the same names in an `EvaluationResult`."""

    systems: pd.DataFrame
    intervals: pd.DataFrame
    comparisons: pd.DataFrame


def standings(scored: pd.DataFrame, own: Sequence[str], seed: int) -> Standings:
    """Rank the systems in `scored`, and put the controls last. `own` are the user's columns."""
    targets = pd.factorize(scored["target"], sort=True)[0]
    everything = SystemTerms.of(scored, all_measures(own).values(), source_numbers(scored), targets)
    groups = scored.groupby("system", sort=False)
    terms = {name: everything.take(groups.indices[name]) for name in scored["system"].unique()}
    intervals = pd.DataFrame(
        [
            (name, key, *estimate)
            for name, each in terms.items()
            for key, estimate in each.estimates(seed).items()
        ],
        columns=["system", "metric", "value", "low", "high"],
    )
    values = intervals.pivot(index="system", columns="metric", values="value")
    table = pd.DataFrame({"control": groups["control"].first(), "pairs": groups.size()})
    table = table.join(values[list(dict.fromkeys(["score", *intervals["metric"]]))])
    table.insert(2, "missing", _missing_sources(scored[~scored["control"]])[0])
    if key := ranking_measure(table):
        table = table.sort_index().sort_values(key, ascending=False, kind="stable")
        table = table.sort_values("missing", key=lambda _: ~competing(table, key), kind="stable")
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
    yield from _missing_sources(pairs)[1]
    ranked, tests = (
        found.systems,
        found.comparisons.set_index(["metric", "a", "b"]).to_dict("index"),
    )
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
            yield f"The lead of {real[0]} over {real[1]} is not confirmed by a paired test."


def _missing_sources(pairs: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    """How many sources each system lacks that half of the systems have, and a warning if any do."""
    has = pairs[["system"]].assign(source=source_numbers(pairs)).drop_duplicates()
    expected = has.groupby("source").transform("size") >= has["system"].nunique() / 2
    total = has.loc[expected, "source"].nunique()
    lacking = total - expected.groupby(has["system"], sort=False).sum()
    if lacking.any():
        groups = lacking[lacking > 0].groupby(lacking).groups
        missing = "; ".join(f"{n:,} from {listing(names)}" for n, names in groups.items())
        return lacking, [
            f"Of {total:,} sources that most systems have, some are missing: {missing}. A system "
            f"that lacks over {_MOST_LOST:.0%} more than another is ranked after it, and is never "
            "the best. The paired comparisons use shared sources only."
        ]
    extra = listing(has.loc[~expected, "system"].unique())
    warning = f"The means of {extra} include sources that are missing from most systems."
    return lacking, [f"{warning} Go by the paired comparisons."] * (not expected.all())
