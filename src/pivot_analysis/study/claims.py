"""The three claims of the paper's abstract, each as a stated test against its chance level."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pivot_analysis.messages import show_p
from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.study import verdicts
from pivot_analysis.study.results import Results, Row

ALPHA = 0.05
#: Structure counts as kept within this share of the way from a word swap to random sentences.
KEPT_WITHIN = 0.25
Case = dict[str, Any]
CASE_COLUMNS = [
    *("claim", "by", "dataset", "edition", "kind", "system", "protocol", "measure"),
    *("value", "low", "high", "chance", "holds", "detail"),
]


def _percent(row: Row) -> Case:
    """The keys of a row of results, and its value and interval in percent."""
    keys = ("dataset", "edition", "kind", "system", "protocol")
    where = {key: row[key] for key in keys if key in row}
    return where | {key: 100 * row[key] for key in ("value", "low", "high")}


def _strong_features(results: Results) -> Iterator[Case]:
    baselines = [results.test_accuracies(name) for name in ("logistic", "cnn")]
    for dataset, row in results.test_accuracies("pivot", "paper").items():
        chance = results.one("health", dataset=dataset)["chance"]
        best = max(baseline[dataset]["value"] for baseline in baselines)
        shuffled = results.one(
            "shuffled", dataset=dataset, protocol="paper", labels="shuffled", tuned=True
        )["test_accuracy"]
        yield _percent(row) | {
            "measure": "test accuracy (%)",
            "chance": 100 * chance,
            "holds": row["low"] > max(chance, shuffled) and row["value"] >= (chance + best) / 2,
            "detail": f"best baseline {best:.1%}; shuffled labels {shuffled:.1%}",
        }


def _swapping_suffices(results: Results) -> Iterator[Case]:
    for row in results.rows("swap", rewrite="swap"):
        random, copy = (
            results.one("swap", dataset=row["dataset"], rewrite=name) for name in ("random", "copy")
        )
        beats_chance = row["value"] > random["value"] and random["p_against_swap"] < ALPHA
        yield _percent(row) | {
            "system": "PivotSwap",
            "protocol": "paper",
            "measure": "transfer success (%)",
            "chance": 100 * random["value"],
            "holds": row["low"] > 0.5 and beats_chance,
            "detail": f"changes {row['words_changed']:.0%} of the words; "
            f"{show_p(random['p_against_swap'])} against chance; copying scores "
            f"{copy['value']:.1%}; the judge's own accuracy is {row['judge_accuracy']:.1%}",
        }


def _models_are_lexical(results: Results) -> Iterator[Case]:
    for protocol in PROTOCOLS:
        for share in results.sound_rows("audit", protocol=protocol, metric="pivot_share"):
            if not share["role"]:
                continue
            chance, distance, chance_distance = (
                results.audited(share, metric)
                for metric in ("pivot_share_chance", "masked_distance", "masked_distance_chance")
            )
            lexical = share["value"] > chance["value"] and share["p_chance"] < ALPHA
            kept = distance["value"] < chance_distance["value"] and distance["p_chance"] < ALPHA
            yield _percent(share) | {
                "measure": "pivot share (%)",
                "chance": 100 * chance["value"],
                "holds": lexical and kept,
                "detail": f"{show_p(share['p_chance'])} against chance; masked distance "
                f"{distance['value']:.2f} against {chance_distance['value']:.2f} by chance "
                f"({show_p(distance['p_chance'])})",
            }


def _trees_are_kept(results: Results) -> Iterator[Case]:
    for row in results.sound_rows("audit", protocol="paper", metric="tree_distance"):
        if not row["role"] or math.isnan(row["value"]):  # Copies alone have no distance.
            continue
        noise, chance, same, same_by_swap = (
            results.audited(row, metric)["value"]
            for metric in (
                *("tree_distance_noise", "tree_distance_chance"),
                *("same_tree", "same_tree_noise"),
            )
        )
        way = (row["value"] - noise) / (chance - noise) if chance > noise else math.nan
        yield _percent(row) | {
            "measure": "tree distance (% of the tree)",
            "chance": 100 * chance,
            "holds": row["high"] < noise + KEPT_WITHIN * (chance - noise) and noise < chance,
            "detail": f"{way:.0%} of the way from a word swap ({100 * noise:.1f}) to chance "
            f"({show_p(row['p_chance'])} against chance); {same:.0%} of the trees are unchanged, "
            f"and {same_by_swap:.0%} under a word swap",
        }


@dataclass(frozen=True)
class Claim:
    """A claim holds if its test passes in at least the share `needed` of its cases."""

    number: int
    statement: str
    test: str
    needed: float
    cases: Callable[[Results], Iterator[Case]]
    about_outputs: bool = False
    by: str = ""
    """What tells a further test of a claim from the first."""


_THIRD = "Many transfer models modify only words, and leave the sentence's structure unchanged."
CLAIMS = (
    Claim(
        1,
        "Pivot words are strong features for classifying sentences.",
        "On every dataset, the pivot classifier's interval lies above chance and above its "
        "accuracy with shuffled labels, and it covers at least half the way from chance to the "
        "better baseline.",
        1.0,
        _strong_features,
    ),
    Claim(
        2,
        "In many datasets, changing the pivot words is enough to change the attribute.",
        "On at least half the datasets, swapping pivots convinces an independent judge of more "
        "than half the sentences (the whole interval), and more often than replacing as many "
        "random words does (p < 0.05).",
        0.5,
        _swapping_suffices,
    ),
    Claim(
        3,
        _THIRD,
        "In at least half the sets of CG and CA outputs, the pivot share is higher and the masked "
        "distance lower than for random target-class sentences (both p < 0.05).",
        0.5,
        _models_are_lexical,
        about_outputs=True,
    ),
    Claim(
        3,
        _THIRD,
        "In at least half the sets of CG and CA outputs, the tree distance without copies (the "
        "whole interval) is within a quarter of the way from a pure word swap to random "
        "target-class sentences. This needs a parser.",
        0.5,
        _trees_are_kept,
        about_outputs=True,
        by="tree_distance",
    ),
)


def _verdict(claim: Claim, kinds: set[str], holds: bool) -> str:
    if kinds <= {"synthetic", "user"}:
        return verdicts.NOT_MEASURED
    if claim.about_outputs or kinds != {"full"}:
        return verdicts.INDICATIVE
    return verdicts.REPRODUCED if holds else verdicts.DIFFERS


def claim_cases(results: Results) -> pd.DataFrame:
    """Each claim's test on each dataset or set of outputs."""
    cases = (
        {"claim": claim.number, "by": claim.by, **case}
        for claim in CLAIMS
        for case in claim.cases(results)
    )
    return pd.DataFrame(cases, columns=CASE_COLUMNS)


def claim_table(cases: pd.DataFrame) -> pd.DataFrame:
    """Each claim's `outcome` and `verdict` under each protocol tested. Stand-ins do not count."""
    rows = []
    for claim in CLAIMS:
        head = {"claim": claim.number, "by": claim.by, "statement": claim.statement}
        head["test"] = claim.test
        own = cases.query("claim == @claim.number and by == @claim.by and kind != 'stand-in'")
        if own.empty:
            none = {"protocol": "", "kinds": "", "passed": 0, "cases": 0}
            rows.append({**head, **none, "outcome": "no data", "verdict": verdicts.NOT_MEASURED})
        for protocol, tested in own.groupby("protocol", sort=False):
            passed, kinds = int(tested["holds"].sum()), set(tested["kind"])
            holds = passed >= claim.needed * len(tested)
            rows.append(
                {
                    **head,
                    "protocol": protocol,
                    "kinds": ", ".join(sorted(kinds)),
                    "passed": passed,
                    "cases": len(tested),
                    "outcome": "holds" if holds else "holds in part" if passed else "does not hold",
                    "verdict": _verdict(claim, kinds, holds),
                }
            )
    return pd.DataFrame(rows)


def claim_verdicts(claims: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """The claims in the columns of reproduction.csv: each as a whole, then each of its cases."""
    overall = [
        {
            **{"dataset": "", "system": "", "edition": row["kinds"]},
            **{key: row[key] for key in ("claim", "by", "protocol", "verdict")},
            "measured": 100 * row["passed"] / row["cases"] if row["cases"] else None,
            "note": f"{row['outcome']}: {row['passed']} of {row['cases']} cases pass. "
            + row["test"],
        }
        for row in claims.to_dict("records")
    ]
    each = [
        {
            **case,
            "measured": case["value"],
            "verdict": _verdict(CLAIMS[case["claim"] - 1], {case["kind"]}, case["holds"]),
            "note": f"{'passes' if case['holds'] else 'fails'}: {case['measure']}, "
            f"chance {case['chance']:.1f}; {case['detail']}",
        }
        for case in cases.to_dict("records")
    ]
    rows = (
        row | {"item": "abstract", "metric": f"claim_{row['claim']}_{row['by']}".rstrip("_")}
        for row in overall + each
    )
    return pd.DataFrame(rows, columns=verdicts.COLUMNS).assign(extra=False)
