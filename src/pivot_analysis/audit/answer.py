"""An audit in three sentences: who changes least, what carries the transfer, and structure."""

from collections.abc import Collection

import pandas as pd

from pivot_analysis.stats import holm
from pivot_analysis.wording import (
    ALPHA,
    NOTABLE_SHARE,
    joined,
    lead,
    named,
    rivals,
    sentences,
    short,
    some_of,
    span,
    withheld_clause,
)


def audit_answer(
    intervals: pd.DataFrame, comparisons: pd.DataFrame, withheld: Collection[str] | None = None
) -> list[str]:
    """From the tables of an `AuditResult`, or the workflow's rows of one protocol.

    `withheld` has the keys of the withheld measures. An audit with training data needs none.
    """
    table = _by_system(intervals)
    lost = withheld_from(intervals, withheld)
    known = table[table["value", "modified"].notna()]
    if known.empty:
        return sentences("The audit has no result", withheld_clause(lost))
    failures = _failures(known, len(table))
    known = known[known["value", "empty_rate"] <= 0.5]
    if known.empty:
        return sentences(failures, "There are too few rewrites to audit", withheld_clause(lost))
    edited = known[known["value", "copy_rate"] < 1]
    if edited.empty:
        copies = f"Every output of {some_of(list(known.index), len(table))} is a copy of its source"
        unchanged = failures or "Neither words nor structure change"
        return sentences(copies, unchanged, withheld_clause(lost))
    least = _least_change(table, known, comparisons)
    return sentences(
        f"{least}; {failures}" if failures else least,
        _hybrids(edited, len(table)) or _pivot_share(edited, len(table)),
        _structure(edited, len(table)),
        withheld_clause(lost),
    )


def words_or_structure(intervals: pd.DataFrame, name: str) -> str:
    """One system's part of the answer as one clause. It is empty without that system's trees."""
    table = _by_system(intervals)
    table = table.loc[table.index == name]
    if _columns(table, "tree_distance")["value"].isna().all():
        return ""
    clause = _structure(table, 1)
    if _is_carried(table).all():
        return f"{clause}, and its edits of pivots are enough for most of its successes"
    return clause


def withheld_from(
    intervals: pd.DataFrame, withheld: Collection[str] | None = None
) -> dict[str, list[str]]:
    """What each system lacks, in words."""
    values = _by_system(intervals)["value"]
    return {str(name): _lost(row, withheld) for name, row in values.iterrows()}


def _by_system(intervals: pd.DataFrame) -> pd.DataFrame:
    parts = ["value", "low", "high", "p_chance"]
    return intervals.pivot(index="system", columns="metric", values=parts).astype(float)


def _columns(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """The sum of some measures' `value`, `low` and `high`, for the systems that have any."""
    sums = {
        part: table[part].reindex(columns=keys).sum(axis=1, min_count=1)
        for part in ("value", "low", "high")
    }
    return pd.DataFrame(sums)


def _failures(table: pd.DataFrame, total: int) -> str:
    """A failed output is audited as an empty one, whose every word was removed."""
    shares = table["value", "empty_rate"].loc[lambda share: share >= NOTABLE_SHARE]
    if shares.empty:
        return ""
    whose = some_of(list(shares.index), total)
    return f"{span(shares, '.0%')} of the outputs of {whose} failed, and count as empty"


def _least_change(table: pd.DataFrame, known: pd.DataFrame, comparisons: pd.DataFrame) -> str:
    """Among the `known` systems, whose outputs are mostly rewrites."""
    values = known["value"]
    others = table.index[table.index.isin(known.index) | table["value", "modified"].isna()]
    name = str(values["modified"].idxmin())
    words, copies = values["modified"][name], values["copy_rate"][name]
    also = f", and {copies:.0%} of its outputs are copies" if copies >= NOTABLE_SHARE else ""
    if values["modified"].count() == 1:
        return f"{short(name)} changes {words:.1f} words per text{also}"
    found = rivals(comparisons[comparisons["metric"] == "modified"], name, others, -1)
    tied = list(values.index[(values["modified"] - words).abs() < 1e-9])
    if tied[1:]:
        return f"The fewest changed words, {words:.1f} per text, are a tie between {named(tied)}"
    claim = f"{short(name)} changes the fewest words ({words:.1f} per text{also})"
    return claim + lead(found, "fewer than")


def _is_carried(table: pd.DataFrame) -> pd.Series:
    """Pivots carry a transfer if their edits keep most successes, and more than the others do.

    That also holds for unrelated text, so the system must edit pivots more than chance does.
    """
    pivots, others = (_columns(table, f"{part}_edits_suffice") for part in ("pivot", "other"))
    share, chance = (_columns(table, key) for key in ("pivot_share", "pivot_share_chance"))
    suffice = (pivots["low"] > 0.5) & (pivots["low"] > others["high"])
    return suffice & (share["low"] > chance["high"])


def _hybrids(table: pd.DataFrame, total: int) -> str:
    carried = table[_is_carried(table)]
    if carried.empty:
        return ""
    pivots, others = (carried["value", f"{part}_edits_suffice"] for part in ("pivot", "other"))
    return (
        f"Editing pivots is enough for most successes of {some_of(list(carried.index), total)}: by "
        f"a word-based judge, those edits alone keep {span(pivots, '.0%')}, and the other edits "
        f"{span(others, '.0%')}"
    )


def _pivot_share(table: pd.DataFrame, total: int) -> str:
    share, chance = (table["value", key] for key in ("pivot_share", "pivot_share_chance"))
    p = table["p_chance", "pivot_share"].dropna()
    if share.isna().all():
        return ""
    names = some_of(list(share.dropna().index), total)
    claim = f"Pivots are {span(share, '.0%')} of the words changed by {names}"
    if p.empty:
        return f"{claim}, with no chance level to compare"
    above = [name for name in p.index[holm(p.to_numpy()) < ALPHA] if share[name] > chance[name]]
    level = f"chance ({span(chance, '.0%')})"
    if not above:
        return f"{claim}, not significantly more than {level}"
    whose = "" if len(above) == share.count() else f" for {named(above, 'of them')}"
    return f"{claim}, significantly more than {level}{whose}"


def _structure(table: pd.DataFrame, total: int) -> str:
    """Most edited pairs must be of one side's kinds, by the ends of all their intervals."""
    kept = _columns(table, "kind_pivot_swap", "kind_reworded")
    rest = _columns(table, "kind_restructured", "kind_unparsed", "kind_low_overlap")
    trees, noise = _columns(table, "tree_distance"), _columns(table, "tree_distance_noise")
    keeps = kept["low"] > rest["high"]
    if trees["value"].isna().all():
        return _structure_by_words(table, keeps, total)
    # An empty or failed output shares no word with its source, but is no new structure.
    changed = rest["low"] - table["value", "empty_rate"]
    changes = (changed > kept["high"]) & (trees["low"] > noise["high"])
    parts = []
    if changes.any():
        often_fails = table["value", "empty_rate"][changes].max() >= NOTABLE_SHARE
        failed = " with the failed outputs" if often_fails else ""
        parts.append(
            f"changes in most edited outputs of {some_of(list(table.index[changes]), total)} (tree "
            f"distance {span(trees['value'][changes], '.2f')}{failed}, against "
            f"{span(noise['value'][changes], '.2f')} for a word swap)"
        )
    if keeps.any():
        outputs = "" if parts else " edited outputs"
        parts.append(f"is kept in most{outputs} of {some_of(list(table.index[keeps]), total)}")
    if not parts:
        distance = span(trees["value"], ".2f")
        return f"The parse trees (distance {distance}) leave open whether most edits keep structure"
    undecided = list(table.index[~changes & ~keeps & trees["value"].notna()])
    open_for = f"; it is left open for {some_of(undecided, total)}" if undecided else ""
    return f"The structure {joined(parts)}{open_for}"


def _structure_by_words(table: pd.DataFrame, keeps: pd.Series, total: int) -> str:
    """Without trees, only a swap of pivots is known to leave the rest of a text in place."""
    swaps = _columns(table, "kind_pivot_swap")["value"].dropna()
    if keeps.any():
        most = f"Most edited outputs of {some_of(list(table.index[keeps]), total)}"
        rest = "" if keeps.all() else ", and whether the others change structure was not measured"
        return f"{most} differ from their source only in pivots{rest}"
    if swaps.empty:
        return "Pivots need training data, and structure needs a parser, so neither was measured"
    rest = 1 - swaps - _columns(table, "kind_copy")["value"] - table["value", "empty_rate"]
    return (
        f"In {span(rest.clip(0), '.0%')} of the outputs more than pivots changes, and it takes a "
        "parser to tell whether their structure does"
    )


def _lost(values: pd.Series, withheld: Collection[str] | None) -> list[str]:
    """What one system lacks. A system that only copies has no pivot share or trees to lose."""

    def lacks(*keys: str) -> bool:
        candidates = values.index if withheld is None else withheld
        return all(key in candidates and pd.isna(values[key]) for key in keys)

    if lacks("modified"):
        return ["every measure"]
    found = {
        "the measures of pivots": lacks("pivot_share") and values["modified"] > 0,
        "the successes": lacks("success_with_pivots", "success_without_pivots"),
        "the chance levels": lacks("modified_chance"),
        "the trees": lacks("tree_distance_noise"),
    }
    return [what for what, is_lost in found.items() if is_lost]
