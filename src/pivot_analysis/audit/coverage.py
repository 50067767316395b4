"""Which sources every system is expected to rewrite, and which systems lack some."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from pivot_analysis.messages import listing

#: The share of its sources that a system may lack, beyond the others, and still be the best.
MOST_LOST = 0.05
#: A test set with over this share of the most systems has about as many.
_ABOUT_AS_MANY = 0.75


def coverage(
    systems: pd.Series, sources: np.ndarray, flagged: Collection[str] = ()
) -> tuple[pd.Series, list[str]]:
    """How many sources each system lacks, and warnings about that. Both have a value per pair.

    The `flagged` systems have no say in which are expected, unless there is no other.
    """
    has = pd.DataFrame({"system": systems, "source": sources}).drop_duplicates()
    sound = has[~has["system"].isin(flagged)]
    groups = main_test_sets(sound if len(sound) else has)
    expected = [_expected(has[has["system"].isin(group)]) for group in groups]
    has["expected"] = has["source"].isin(pd.concat(expected))
    total = has["source"][has["expected"]].nunique()
    missing = total - has.groupby("system", sort=False)["expected"].sum()
    if len(groups) > 1 and set(groups[0]).isdisjoint(groups[1]):
        sets = "; ".join(sorted(listing(sorted(group)) for group in groups))
        return missing, [f"These rewrite different test sets, so none of them is best: {sets}."]
    return missing, list(_warnings(has, missing, total))


def main_test_sets(pairs: pd.DataFrame) -> list[pd.Index]:
    """The systems that rewrite the largest of the test sets that about as many rewrite as any.

    A `system` is on another's test set if that one has half its `source`s. A tie gives several.
    """
    has = pairs[["system", "source"]].drop_duplicates()
    (rows, names), columns = pd.factorize(has["system"]), pd.factorize(has["source"])[0]
    table = sparse.csr_array((np.ones(len(has)), (rows, columns)))
    shared = (table @ table.T).toarray()
    sizes = shared.diagonal()
    members = shared >= sizes / 2
    is_main = members.sum(axis=1) > _ABOUT_AS_MANY * members.sum(axis=1).max()
    is_main &= sizes >= (1 - MOST_LOST) * sizes[is_main].max()
    return [names[group] for group in np.unique(members[is_main], axis=0)]


def _expected(has: pd.DataFrame) -> pd.Series:
    """The sources that half of the systems have, and all of a larger system with nearly all those.

    Two systems may have dropped the same hard sources.
    """
    is_common = has.groupby("source").transform("size") >= has["system"].nunique() / 2
    own, common = is_common.groupby(has["system"]), has["source"][is_common].nunique()
    is_complete = own.transform("sum") >= (1 - MOST_LOST) * common
    return has["source"][is_common | is_complete & (own.transform("size") > common)]


def _warnings(has: pd.DataFrame, missing: pd.Series, total: int) -> Iterator[str]:
    """Of systems on another test set, with `missing` sources, or with extra ones."""
    is_apart = has.groupby("system", sort=False)["expected"].mean() < 0.5
    is_apart &= missing > total / 2
    if is_apart.any():
        yield (
            f"Ranked after the others and never the best, since their sources are not the {total:,}"
            f" of the main test set: {listing(is_apart.index[is_apart])}."
        )
    has, missing = has[~has["system"].map(is_apart)], missing[~is_apart]
    if missing.any():
        groups = missing[missing > 0].groupby(missing).groups
        counts = "; ".join(f"{n:,} from {listing(names)}" for n, names in groups.items())
        yield (
            f"Of {total:,} sources, some are missing: {counts}. A system that lacks over "
            f"{MOST_LOST:.0%} more than another is ranked after it, and is never the best. The "
            "paired comparisons use shared sources only."
        )
    elif extra := listing(has["system"][~has["expected"]].unique()):
        yield (
            f"The means of {extra} include sources that are missing from most systems. Go by the "
            "paired comparisons."
        )
