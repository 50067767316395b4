"""The outputs that a page shows: each system's worst, and those on which two systems differ most.

Both are samples whose size does not grow with the number of pairs.
"""

from itertools import combinations
from typing import Any, NamedTuple

import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.measures import LEADERBOARD
from pivot_analysis.evaluation.result import EvaluationResult, ranking_measure
from pivot_analysis.evaluation.scorers.retention import KINDS
from pivot_analysis.measures import Measure

REASONS = {
    "style missed": "The judge does not put the output in the target class.",
    "content lost": "Its similarity is in the lower half of the scale, and it lacks a name, number "
    "or topic word of the source.",
    "not fluent": "Its perplexity is above that of 95% of real sentences, or the recipe's "
    "classifier of fluency gives it less than 0.5.",
    "failed": "It has no word, loops, or is an error mark, a refusal or other stock text.",
}
_MOST_OF_A_KIND = 15
_MOST_FOR_ALL_COMPARISONS = 10
_ASPECTS = ["acc", "target_probability", "sim", "scaled_sim", "pp", "fluent", "fluency_score"]
_ASPECTS += ["failed", "score", "j"]

Output = dict[Any, Any]
"""A pair's `system`, `source`, `output` and `target`, its scores, and each of `REASONS`."""


class ChosenOutputs(NamedTuple):
    """Two samples of an evaluation's outputs, and how they were chosen."""

    measure: Measure
    """What orders them."""
    reasons: list[str]
    """Those of `REASONS` whose aspect has a value for any output."""
    with_reason: int
    """How many of all the outputs have a reason."""
    per_reason: int
    worst: list[Output]
    """Up to `per_reason` for each system and reason. The systems take turns, in their ranking."""
    compares_all: bool
    """Whether every two systems are compared, or each only with the first and with the next."""
    per_comparison: int
    differences: list[tuple[Output, Output]]
    """Two systems' outputs for one source, the better first. The comparisons take turns."""


def choose_outputs(result: EvaluationResult, size: int) -> ChosenOutputs:
    """The samples of a result. The order of its pairs does not change them.

    Each holds at most `size` outputs, unless it takes more to give every system a place.
    """
    names = list(result.systems.index[~result.systems["control"]])
    key = ranking_measure(result.systems) or "sim"
    pairs = _pairs(result.sentences)
    found = reasons(pairs, result.scorers["recipe"]["fluency"].startswith("classifier"))
    pairs[list(REASONS)] = found.fillna(False).astype(bool)
    pairs["reasons"] = pairs[list(REASONS)].sum(axis="columns")
    pairs["rank"] = pairs["system"].map({name: rank for rank, name in enumerate(names)})

    compared = list(combinations(range(len(names)), 2))
    compares_all = len(names) <= _MOST_FOR_ALL_COMPARISONS
    if not compares_all:
        compared = [(a, b) for a, b in compared if a in (0, b - 1)]
    per_reason = _share(size, len(names) * len(REASONS))
    per_comparison = _share(size, 2 * len(compared))
    return ChosenOutputs(
        measure=LEADERBOARD[key],
        reasons=[reason for reason in REASONS if found[reason].notna().any()],
        with_reason=int((pairs["reasons"] > 0).sum()),
        per_reason=per_reason,
        worst=_worst(pairs, key, per_reason),
        compares_all=compares_all,
        per_comparison=per_comparison,
        differences=_differences(pairs, key, compared, per_comparison) if compared else [],
    )


def reasons(pairs: pd.DataFrame, classifies_fluency: bool) -> pd.DataFrame:
    """Whether each of `REASONS` holds for each pair. Unknown where its aspect has no value."""
    values = pairs[[*_ASPECTS, "words", "words_kept"]].astype("Float64")
    lacks_words = values["words_kept"] < values["words"]
    found = {
        "style missed": values["acc"] == 0,
        "content lost": ((values["scaled_sim"] < 50) & lacks_words).mask(values["sim"].isna()),
        "not fluent": values["fluency_score" if classifies_fluency else "fluent"] < 0.5,
    }
    has_failed = pairs["failed"] == 1
    table = pd.DataFrame(found).mask(has_failed, axis="index")
    return table.assign(failed=values["failed"] == 1)


def _pairs(sentences: pd.DataFrame) -> pd.DataFrame:
    """The texts and aspects, the number of content words, and a hash that breaks ties."""
    pairs = sentences[["system", "source", "output", "target"]].reset_index(drop=True)
    kept = [f"{kind}_kept" for kind in KINDS]
    values = sentences.reindex(columns=[*_ASPECTS, *KINDS, *kept]).astype(float)
    values = values.set_axis(pairs.index)
    return pairs.join(values[_ASPECTS]).assign(
        words=values[list(KINDS)].sum(axis="columns", skipna=False),
        words_kept=values[kept].sum(axis="columns", skipna=False),
        hash=pd.util.hash_pandas_object(pairs, index=False),
    )


def _share(total: int, groups: int) -> int:
    return min(max(total // max(groups, 1), 1), _MOST_OF_A_KIND)


def _worst(pairs: pd.DataFrame, key: str, size: int) -> list[Output]:
    is_ascending = {"failed": False, key: True, "reasons": False, "sim": True, "hash": True}
    faulty = pairs[pairs["reasons"] > 0].drop_duplicates("hash")
    faulty = faulty.sort_values(list(is_ascending), ascending=list(is_ascending.values()))
    has_reason = faulty[list(REASONS)]
    is_early = has_reason.groupby(faulty["rank"]).cumsum() <= size
    chosen = faulty[(has_reason & is_early).any(axis="columns")]
    chosen = chosen.assign(turn=chosen.groupby("rank").cumcount())
    return chosen.sort_values(["turn", "rank"]).to_dict("records")


def _differences(
    pairs: pd.DataFrame, key: str, compared: list[tuple[int, int]], size: int
) -> list[tuple[Output, Output]]:
    """`compared` holds the ranks of two systems. Their sources may differ in case and spacing."""
    pairs = pairs.dropna(subset=key).sort_values("hash")
    codes, sources = pd.factorize(pairs["source"])
    pairs["normalised"] = pd.factorize(pd.Series(normalize(sources), dtype=object))[0][codes]
    pairs["task"] = pairs.groupby(["normalised", "target"], dropna=False, sort=False).ngroup()
    tasks = pairs.drop_duplicates(["rank", "task"])[["rank", "task", key]].reset_index()
    by_rank = {rank: rows.set_index("task") for rank, rows in tasks.groupby("rank")}
    found = []
    for a, b in compared:
        if a not in by_rank or b not in by_rank:
            continue
        gaps = (by_rank[a][key] - by_rank[b][key]).dropna()
        for turn, task in enumerate(gaps[gaps != 0].abs().nlargest(size).index):
            ranks = (a, b) if gaps[task] > 0 else (b, a)
            found.append((turn, a, b, [by_rank[rank].at[task, "index"] for rank in ranks]))
    rows = pairs.loc[[row for *_, both in sorted(found) for row in both]].to_dict("records")
    return list(zip(rows[::2], rows[1::2], strict=True))
