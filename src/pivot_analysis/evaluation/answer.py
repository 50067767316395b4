"""An evaluation in three sentences: who is best, at what cost, and by how large an edit."""

import re
from collections.abc import Mapping

import Levenshtein
import numpy as np
import pandas as pd

from pivot_analysis.audit.answer import withheld_from, words_or_structure
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.measures import LEADERBOARD
from pivot_analysis.stats import share_interval
from pivot_analysis.wording import (
    NOTABLE_SHARE,
    Rivals,
    joined,
    lead,
    named,
    rivals,
    sentences,
    short,
    withheld_clause,
)

_RANKINGS = {"score": "the fitted score", "j": "J"}
_ASPECTS = {
    "style": ("acc", "style_score"),
    "similarity": ("sim",),
    "fluency": ("pp", "fluency_score"),
}
_LOST = _ASPECTS | {"the scores against references": ("ref_bleu",)}
_SWAPPED_WORDS = 2
_WORD = re.compile(r"\S*\w\S*")


def evaluation_answer(
    systems: pd.DataFrame,
    comparisons: pd.DataFrame,
    pairs: pd.DataFrame,
    ranking: str | None,
    audit: pd.DataFrame | None = None,
) -> list[str]:
    """From the leaderboard, its paired tests and its `sentences`. `ranking` is what orders it.

    The `intervals` of an `audit` with training data add what it withholds, and with a parser what
    the leader does to the structure.
    """
    real, withheld = systems[~systems["control"]], systems.attrs.get("withheld", ())
    lost = {str(name): _lost(row, withheld) for name, row in real.iterrows()}
    for name, more in withheld_from(audit).items() if audit is not None else ():
        if name in lost and "every measure" not in lost[name]:
            lost[name] += [what.replace("every measure", "the audit") for what in more]
    if ranking and real[ranking].notna().any():
        name = str(real[ranking].dropna().index[0])
        first, second = _best(systems, comparisons, name, ranking), _cost(real, comparisons, name)
    else:
        reason = "the score is withheld" if "j" in withheld else "style was not measured"
        first = f"No system is ranked, because {reason}"
        if real["sim"].isna().all():
            return sentences(first, withheld_clause(lost))
        name = str(real["sim"].sort_index().idxmax())
        second = _most_similar(real, comparisons, name)
    edits = "" if audit is None else words_or_structure(audit, name)
    edits = edits or _edits(pairs[pairs["system"] == name], short(name))
    return sentences(first, second, edits, withheld_clause(lost))


def fit_answer(held_out: Mapping[str, Mapping[str, float]]) -> list[str]:
    """From the held-out accuracy of a user's fit `f`, and of any `shipped f`."""
    own, shipped = held_out["f"], held_out.get("shipped f")
    if not own["low"] <= own["high"]:
        return sentences("There are too few preferences to test the fitted score")
    first = (
        f"The fitted score predicts {own['value']:.1%} of the preferences on held-out sources "
        f"(95% interval {100 * own['low']:.1f} to {own['high']:.1%}), "
        f"{'' if own['low'] > 0.5 else 'not '}significantly above chance (50%)"
    )
    if not shipped:
        return sentences(first, "No shipped fit applies to these scorers")
    is_apart = own["low"] > shipped["high"] or own["high"] < shipped["low"]
    overlap = "do not overlap" if is_apart else "overlap"
    second = f"The shipped fit predicts {shipped['value']:.1%}, and the two intervals {overlap}"
    return sentences(first, second)


def _rivals(systems: pd.DataFrame, comparisons: pd.DataFrame, name: str, key: str) -> Rivals:
    sign = -1 if LEADERBOARD[key].better == "lower" else 1
    return rivals(comparisons[comparisons["metric"] == key], name, systems.index, sign)


def _best(systems: pd.DataFrame, comparisons: pd.DataFrame, name: str, key: str) -> str:
    """A system is called best only if it beats every other and every control."""
    real, controls = systems[~systems["control"]], systems[systems["control"]]
    value, by = real[key][name], _RANKINGS[key]
    found, against = (_rivals(each, comparisons, name, key) for each in (real, controls))
    unbeaten = against.level + against.better
    tied = [other for other in found.level if abs(real[key][other] - value) < 1e-9]
    if len(real) == 1:
        claim = f"{short(name)} reaches {value:.3f} by {by}"
        if against.worse and not unbeaten:
            where = " that has its sources" * bool(against.untested)
            return f"{claim}, significantly more than every control{where}"
    elif tied:
        claim = f"The first place by {by} ({value:.3f}) is a tie between {named([name, *tied])}"
    else:
        is_certain = len(found.worse) == len(real) - 1 and not unbeaten
        place = "is best" if is_certain else "ranks first"
        claim = f"{short(name)} {place} by {by} ({value:.3f}){lead(found, 'ahead of')}"
    shortfalls = []
    if against.level:
        shortfalls.append(f"not shown to beat {named(against.level, 'controls', 'or')}")
    if against.better:
        shortfalls.append(f"significantly behind {named(against.better, 'controls')}")
    if shortfalls:
        claim += f"; it is {', and '.join(shortfalls)}"
    if higher := list(real.index[real[key] > value + 1e-9]):
        verb = "score" if higher[1:] else "scores"
        claim += f"; {named(higher)} {verb} higher, but with sources of the main test set missing"
    return claim


def _cost(real: pd.DataFrame, comparisons: pd.DataFrame, name: str) -> str:
    """The aspects in which another system is significantly better, or else a lone one's values."""
    tested, behind = [], dict[str, list[str]]()
    for aspect, keys in _ASPECTS.items():
        key = next((key for key in keys if key in real and pd.notna(real[key][name])), None)
        found = _rivals(real, comparisons, name, key) if key else Rivals([], [], [], [])
        if found.worse or found.level or found.better:
            tested.append(aspect)
        if found.better:
            behind.setdefault(named(found.better), []).append(aspect)
    if behind:
        parts = [f"than {names} in {joined(aspects)}" for names, aspects in behind.items()]
        return f"{short(name)} is significantly worse {joined(parts)}"
    if tested:
        return f"No system is significantly better than {short(name)} in {joined(tested, 'or')}"
    values = real.reindex(columns=["acc", "sim"]).loc[name]
    if values.isna().any():
        return ""
    return (
        f"It reaches the target style in {values['acc']:.0%} of its outputs, with a similarity of "
        f"{values['sim']:.2f} to their sources"
    )


def _most_similar(real: pd.DataFrame, comparisons: pd.DataFrame, name: str) -> str:
    value = real["sim"][name]
    if len(real) == 1:
        return f"{short(name)} has a similarity of {value:.3f} to its sources"
    tied = list(real.index[(real["sim"] - value).abs() < 1e-9])
    if tied[1:]:
        return f"The highest similarity ({value:.3f}) is a tie between {named(tied)}"
    found = _rivals(real, comparisons, name, "sim")
    claim = f"{short(name)} stays closest to its sources (similarity {value:.3f})"
    return claim + lead(found, "closer than")


def _edits(pairs: pd.DataFrame, name: str) -> str:
    """Words can show that an edit is small. Only a parser shows what a large one does."""
    failed = pairs.get("failed", pd.Series(0, pairs.index)).to_numpy() == 1
    if failed.mean() > 0.5:
        return f"{_most(name, failed.mean())} failed"
    also = f", and {failed.mean():.0%} failed" if failed.mean() >= NOTABLE_SHARE else ""
    sources, outputs = (normalize(pairs[side].fillna("")) for side in ("source", "output"))
    copies, swaps = [], []
    for source, output in zip(sources, outputs, strict=True):
        old, new = _WORD.findall(source), _WORD.findall(output)
        distance = Levenshtein.distance(old, new, score_cutoff=_SWAPPED_WORDS)
        copies.append(distance == 0)
        swaps.append(0 < distance <= _SWAPPED_WORDS and not set(old).isdisjoint(new))
    small = {
        "no word of their source": np.array(copies),
        "only one or two words": np.array(swaps) & ~failed,
    }
    small["at most two words"] = np.any(list(small.values()), axis=0)
    codes = pd.factorize(np.array(sources, object))[0]
    for change, found in small.items():
        share = share_interval(np.bincount(codes, found), np.bincount(codes))
        if share.low > 0.5:
            return f"{_most(name, share.value)} change {change}{also}"
    larger = np.mean(~small["at most two words"] & ~failed)
    return (
        f"In {larger:.0%} of its outputs, {name} does more than swap a word or two{also}; an audit "
        "with a parser tells whether their structure changes"
    )


def _most(name: str, share: float) -> str:
    return f"All outputs of {name}" if share == 1 else f"Most outputs of {name} ({share:.0%})"


def _lost(values: pd.Series, withheld: list[str]) -> list[str]:
    lacking = {key for key in withheld if pd.isna(values[key])}
    if "bleu" in lacking:
        return ["every measure"]
    found = [what for what, keys in _LOST.items() if lacking.intersection(keys)]
    return found or ["the corpus-based measures"] * ("pp_corpus" in lacking)
