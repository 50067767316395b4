"""Things about the paper's numbers that a reproduction can check, each by a stated rule."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from pivot_analysis.study.published_values import published_value
from pivot_analysis.study.results import Results, Row

MIN_ZERO_DISTANCE_PAIRS = 30


@dataclass
class Case:
    """A rule applied to one row of results: whether it passes, and the figures that decided."""

    row: Row
    passes: bool
    evidence: str


def _distance_in_characters(results: Results) -> Iterator[Case]:
    for words in results.sound_rows(
        "audit_ablation", protocol="released", setting="distance", role="CA"
    ):
        which = {key: words[key] for key in ("dataset", "system", "protocol")}
        characters = results.one("audit_ablation", **which, setting="")
        ratio = characters["masked_distance"] / max(words["masked_distance"], 1e-9)
        published = published_value(words["dataset"], "CA", "distance_1_percent")
        yield Case(
            words,
            ratio > 1.5 and characters["distance_1"] <= words["distance_1"] / 2,
            f"on {words['pairs']:,} pairs, "
            f"mean distance {characters['masked_distance']:.2f} over characters and "
            f"{words['masked_distance']:.2f} over words ({ratio:.1f} times); distance 1 in "
            f"{characters['distance_1']:.1%} and {words['distance_1']:.1%} of pairs"
            + (f" (published {published}%)" if published is not None else ""),
        )


def _no_chance_level(results: Results) -> Iterator[Case]:
    for row in results.sound_rows("audit_ablation", protocol="released", setting="", role="CA"):
        which = {key: row[key] for key in ("dataset", "system", "protocol")}
        share, chance = (
            results.audited(row, metric)["value"]
            for metric in ("pivot_share", "pivot_share_chance")
        )
        evidence = f"pivot share {share:.1%}, by chance {chance:.1%}"
        if kept := results.row("audit_ablation", **which, setting="drop_stop_words"):
            evidence += (
                f"; with stop words kept, {kept['source_pivot_share']:.1%} of the sources' words "
                f"are pivots at p0 = {kept['p0']}, f0 = {kept['f0']}"
            )
        yield Case(row, chance > share / 2, evidence)


def _copies(results: Results) -> Iterator[Case]:
    for zero in results.sound_rows("audit", protocol="released", metric="distance_0"):
        share = results.audited(zero, "copies_in_distance_0")["value"]
        count = round(zero["value"] * zero["pairs"])
        if count >= MIN_ZERO_DISTANCE_PAIRS and zero["system_kind"] != "baseline":
            evidence = f"{round(share * count)} of the {count} pairs at distance 0 are copies"
            yield Case(zero, share > 0.5, evidence)


def _label_leak(results: Results) -> Iterator[Case]:
    for leaked in results.rows("leak", label_token=True):
        clean = results.one("leak", dataset=leaked["dataset"], label_token=False)
        if (published := published_value(leaked["dataset"], "pivot", "dev_accuracy")) is not None:
            gaps = [abs(100 * row["dev_accuracy"] - published) for row in (leaked, clean)]
            yield Case(
                leaked,
                gaps[0] <= 1 < gaps[1] and leaked["top_bar"] >= 0.98 > clean["top_bar"],
                f"with the label token the top bars rise from {clean['top_bar']:.2f} to "
                f"{leaked['top_bar']:.2f}, and dev accuracy from {clean['dev_accuracy']:.1%} to "
                f"{leaked['dev_accuracy']:.1%} (published {published}%)",
            )


def _shared_accuracies(results: Results) -> Iterator[Case]:
    for accuracies, protocol in (("published", ""), ("measured", "paper")):
        series = {"rates": "published", "accuracies": accuracies, "scope": "headline"}
        if pivot := results.row("correlations", **series, classifier="pivot", protocol=protocol):
            cnn = results.one("correlations", **series, classifier="cnn")
            yield Case(
                {"system": f"{accuracies} accuracies", "edition": pivot["kinds"]},
                pivot["p_by_dataset"] > 2 * pivot["p"] and cnn["r"] >= pivot["r"],
                f"{pivot['points']} points on {pivot['datasets']} datasets: r = {pivot['r']:.2f}, "
                f"p = {pivot['p']:.4f} by point and {pivot['p_by_dataset']:.3f} by dataset; "
                f"r = {cnn['r']:.2f} for CNN accuracy",
            )


def _under_trained(results: Results) -> Iterator[Case]:
    capped = results.test_accuracies("logistic_capped")
    pivot = results.test_accuracies("pivot", "paper")
    for dataset, row in results.test_accuracies("logistic").items():
        published = published_value(dataset, "cnn", "test_accuracy")
        if published is not None and row["kind"] in ("full", "variant", "reduced"):
            yield Case(
                row,
                100 * row["low"] > published and row["low"] > capped[dataset]["high"],
                f"logistic {row['value']:.1%} converged and {capped[dataset]['value']:.1%} by the "
                f"authors' recipe; published CNN {published}%; "
                f"pivots {pivot[dataset]['value']:.1%}",
            )


def _shuffled_pivots(results: Results) -> Iterator[Case]:
    shuffled = {"protocol": "paper", "labels": "shuffled", "p0": 0.7}
    for row in results.rows("shuffled", **shuffled, f0=1):
        ten, hundred = (
            results.one("shuffled", dataset=row["dataset"], **shuffled, f0=f0)["pivots"]
            for f0 in (10, 100)
        )
        yield Case(
            row,
            row["significant"] < row["pivots"] / 100,
            f"at p0 = 0.7, {row['pivots']:,} pivots with f0 = 1, {ten:,} with 10 and {hundred:,} "
            f"with 100; {row['significant']} pass the corrected test",
        )


def _unrelated_text(results: Results) -> Iterator[Case]:
    for row in results.sound_rows("audit", protocol="paper", metric="distance_0", role="CA"):
        chance = results.audited(row, "distance_0_chance")["value"]
        yield Case(
            row,
            chance > row["value"] and row["p_chance"] < 0.05,
            f"distance 0 in {row['value']:.1%} of pairs, and in {chance:.1%} by chance",
        )


def _hard_sources(results: Results, table: str = "audit") -> Iterator[Case]:
    for gap in results.sound_rows(table, protocol="paper", metric="difficulty_gap"):
        which = {key: gap[key] for key in ("dataset", "system")}
        system = results.one("systems", **which)
        is_asked = system["role"] or system["system_kind"] == "human" or gap["system"] == "GPT-4"
        if is_asked and pd.notna(gap["low"]):
            easy, hard = (
                results.one(table, **which, protocol="paper", metric=metric)["value"]
                for metric in ("success_with_pivots", "success_without_pivots")
            )
            yield Case(
                gap,
                gap["low"] > 0,
                f"success {easy:.1%} with strong pivots and {hard:.1%} without; a gap of "
                f"{100 * gap['value']:.1f} points ({100 * gap['low']:.1f} to "
                f"{100 * gap['high']:.1f})" + (f", by {gap['judge']}" if "judge" in gap else ""),
            )


Finding = tuple[str, str, Callable[[Results], Iterator[Case]]]
FINDINGS: tuple[Finding, ...] = (
    (
        "Tables 5 and 6 count characters, not words",
        "For CA under `released`, the distance over characters is more than 1.5 times that over "
        "words, and at most half as many pairs land on distance 1.",
        _distance_in_characters,
    ),
    (
        "Table 4 has no chance level",
        "Under `released`, random target-class sentences reach more than half of CA's pivot share.",
        _no_chance_level,
    ),
    (
        "Masked distance 0 is often a copy",
        f"Under `released`, of a system's pairs at distance 0 (at least {MIN_ZERO_DISTANCE_PAIRS}),"
        " more than half repeat the input.",
        _copies,
    ),
    (
        "Politics probably leaks its label",
        "Under `released` at p0 = 0.7, f0 = 5, dev accuracy is within a point of the published "
        "one and the top bars reach 0.98 with the label token left in, and neither without it.",
        _label_leak,
    ),
    (
        "Figure 3's points share their x values",
        "Permuting whole datasets more than doubles p, and CNN accuracy correlates with success at "
        "least as strongly as pivot accuracy does.",
        _shared_accuracies,
    ),
    (
        "The baselines were under-trained",
        "The interval of a converged logistic model lies above the published CNN accuracy, and "
        "above the interval of the same model under the authors' recipe.",
        _under_trained,
    ),
    (
        "Shuffled labels yield pivots too",
        "Under `paper` at p0 = 0.7, f0 = 1, shuffled labels give pivots, of which under 1% pass "
        "the corrected binomial test.",
        _shuffled_pivots,
    ),
    (
        "Masking the modified words rewards unrelated text",
        "Under `paper`, random target-class sentences reach distance 0 more often than CA's "
        "outputs do (p < 0.05).",
        _unrelated_text,
    ),
    (
        "Transfer succeeds less often without strong pivots",
        "For CG, CA, GPT-4 and people, the 95% interval of success with strong pivots minus "
        "success without them lies above 0. The judge is lexical, which favours pivots, and only "
        "sources that it has right count.",
        _hard_sources,
    ),
)
REJUDGED: Finding = (
    "It does so under a pretrained judge too",
    "The same rule and pivots, on the evaluated pairs. The values are in `hybrids/`.",
    lambda results: _hard_sources(results, "rejudged"),
)
"""Only the report has it, since the summary must not wait for a pretrained model."""


def add_rejudged(results: Results, tables: Iterable[pd.DataFrame]) -> None:
    """Bring the findings up to date with what a pretrained judge says of some datasets."""
    if judged := [table for table in tables if len(table)]:
        results.tables["rejudged"] = pd.concat(judged).assign(protocol="paper")
        results.tables["findings"], results.tables["finding_cases"] = finding_tables(results)


def finding_tables(results: Results) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each finding with the number of its cases that pass, and every case with its evidence."""
    findings, evidence = [], []
    asked = [*FINDINGS, REJUDGED] if results.rows("rejudged") else FINDINGS
    for number, (title, rule, apply) in enumerate(asked, start=1):
        cases = list(apply(results))
        passed = sum(bool(case.passes) for case in cases)
        outcome = "found" if passed == len(cases) else "found in part" if passed else "not found"
        findings.append((number, title, rule, passed, len(cases), outcome if cases else "no data"))
        for case in cases:
            where = (case.row.get(key, "") for key in ("dataset", "edition", "system"))
            evidence.append((number, *where, bool(case.passes), case.evidence))
    return (
        pd.DataFrame(findings, columns=["finding", "title", "rule", "passed", "cases", "outcome"]),
        pd.DataFrame(
            evidence, columns=["finding", "dataset", "edition", "system", "passes", "evidence"]
        ),
    )
