"""An evaluation in three sentences: who is best, at what cost, and by how large an edit."""

import re

import Levenshtein
import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.measures import LEADERBOARD
from pivot_analysis.stats import group_sums, share_interval
from pivot_analysis.wording import (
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
    systems: pd.DataFrame, comparisons: pd.DataFrame, pairs: pd.DataFrame, ranking: str | None
) -> list[str]:
    """From the leaderboard, its paired tests and its `sentences`. `ranking` is what orders it."""
    real, withheld = systems[~systems["control"]], systems.attrs.get("withheld", ())
    lost = {str(name): _lost(row, withheld) for name, row in real.iterrows()}
    if ranking and real[ranking].notna().any():
        name = str(real[ranking].dropna().index[0])
        first, second = _best(systems, comparisons, name, ranking), _cost(real, comparisons, name)
    else:
        reason = "a part of the score is withheld" if "j" in withheld else "style was not measured"
        first = f"No system is ranked, because {reason}"
        if real["sim"].isna().all():
            return sentences(first, withheld_clause(lost))
        name = str(real["sim"].sort_index().idxmax())
        second = _most_similar(real, comparisons, name)
    edits = _edits(pairs[pairs["system"] == name], short(name))
    return sentences(first, second, edits, withheld_clause(lost))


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
            return f"{claim}, significantly more than every control"
    elif tied:
        claim = f"The first place by {by} ({value:.3f}) is a tie between {named([name, *tied])}"
    else:
        is_certain = len(found.worse) == len(real) - 1 and not unbeaten
        place = "is best" if is_certain else "ranks first"
        claim = f"{short(name)} {place} by {by} ({value:.3f}){lead(found, 'ahead of')}"
    if against.better:
        return f"{claim}; it is significantly behind {named(against.better, 'controls')}"
    if unbeaten:
        return f"{claim}; it is not shown to beat {named(unbeaten, 'controls', 'or')}"
    return claim


def _cost(real: pd.DataFrame, comparisons: pd.DataFrame, name: str) -> str:
    """The aspects in which another system is significantly better."""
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
    return ""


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
    sources, outputs = (normalize(pairs[side].fillna("")) for side in ("source", "output"))
    copies, swaps = [], []
    for source, output in zip(sources, outputs, strict=True):
        old, new = _WORD.findall(source), _WORD.findall(output)
        distance = Levenshtein.distance(old, new, score_cutoff=_SWAPPED_WORDS)
        copies.append(distance == 0)
        swaps.append(0 < distance <= _SWAPPED_WORDS and not set(old).isdisjoint(new))
    *counts, sizes = group_sums(np.array(sources, object), copies, swaps, np.ones(len(pairs)))
    copied, swapped = (share_interval(count, sizes) for count in counts)
    if copied.low > 0.5:
        return f"Most outputs of {name} ({copied.value:.0%}) change no word of their source"
    if swapped.low > 0.5:
        return f"Most outputs of {name} ({swapped.value:.0%}) change only one or two words"
    larger = 1 - copied.value - swapped.value
    return (
        f"In {larger:.0%} of its outputs, {name} does more than change one or two words, and "
        "whether that changes structure was not measured"
    )


def _lost(values: pd.Series, withheld: list[str]) -> list[str]:
    lacking = {key for key in withheld if pd.isna(values[key])}
    if "bleu" in lacking:
        return ["every measure"]
    found = [what for what, keys in _LOST.items() if lacking.intersection(keys)]
    return found or ["the measures that rest on the training data"] * ("pp_corpus" in lacking)
