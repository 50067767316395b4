"""The sentences that open the page on agreement with people."""

from collections.abc import Iterator, Mapping

import pandas as pd

from pivot_analysis.datasets.declarations import RatedSet
from pivot_analysis.messages import plural


def agreement_answer(
    correlations: pd.DataFrame, cheats: pd.DataFrame, sets: Mapping[str, RatedSet]
) -> list[str]:
    """Which measures agree best, and whether cheats lose. No fit counts on a task that it saw."""
    unseen = correlations[~correlations["measure"].str.endswith("as shipped")]
    unseen = unseen.dropna(subset="spearman")
    english = [name for name, each in sets.items() if each.english]
    content = unseen[(unseen["aspect"] == "content") & (unseen["rated_set"] == "mean")]
    overall = unseen[(unseen["aspect"] == "overall") & unseen["rated_set"].isin(english)]
    return [*_content(content), *_overall(overall), *_cheats(cheats)]


def _content(means: pd.DataFrame) -> Iterator[str]:
    if len(means) < 2:
        return
    first, second = means.nlargest(2, "spearman").to_dict("records")
    intervals = "do not overlap" if first["low"] > second["high"] else "overlap"
    yield (
        f"On content, “{first['measure']}” agrees best with people, with a mean rho of "
        f"{first['spearman']:.2f} on the main sets against {second['spearman']:.2f} for "
        f"“{second['measure']}”; their 95% intervals {intervals}."
    )


def _overall(rows: pd.DataFrame) -> Iterator[str]:
    """Means compare only over the same sets, so a measure that lacks one is left out."""
    table = rows.pivot(index="rated_set", columns="measure", values="spearman")
    table = table.dropna(axis="columns")
    if table.empty:
        return
    best = table[table.mean().idxmax()]
    yield (
        f"On overall quality, “{best.name}” has the highest mean rho over "
        f"{plural(len(best), 'English set')}, {best.mean():.2f} (from {best.min():.2f} to "
        f"{best.max():.2f} by set); its lead was not tested."
    )


def _cheats(cheats: pd.DataFrame) -> Iterator[str]:
    if "loses" not in cheats:
        return
    tried = cheats[(cheats["fit"] == "shipped") & cheats["loses"].notna()]
    lost = (tried["loses"].astype(bool) & (tried["p"] < 0.05)).sum()
    yield (
        f"Under the fits that ship, a cheat scores significantly below every real system in "
        f"{lost} of {plural(len(tried), 'trial')}."
    )
