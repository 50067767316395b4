"""The few plain sentences with which a run's report opens."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pivot_analysis.messages import plural
from pivot_analysis.study.results import Results, Row
from pivot_analysis.study.verdicts import DIFFERS, REPRODUCED, UNKNOWN_CAUSE

_METHODS = {
    "released": "With the method of the authors' code",
    "paper": "With the method as the paper prints it",
    "": "Among the dataset sizes and the baselines",
}
_MEASURES = {"paper": "the printed measure", "released": "the measure of the authors' code"}


def overview_table(results: Results) -> pd.DataFrame:
    """A `sentence` in each row: first on the paper, if the run has its data, then on other data."""
    sentences = []
    if results.is_about_the_paper:
        sentences += [*_editions(results), *_values(results), *_claims(results)]
    failed = [
        f"{row['system']} on {results.label(row['dataset'])}"
        for row in results.rows("systems")
        if row["failure"]
    ]
    if failed:
        sentences.append(
            f"Training was flagged for {_joined(failed)}. Such a run is measured as it is, and "
            "counts towards no claim or finding."
        )
    for dataset in results.datasets:
        if not results.is_in_the_paper(dataset):
            sentences += _dataset(results, dataset)
    if not results.editions:
        sentences.append("This data serves only the evaluation, and has no pivot analysis.")
    return pd.DataFrame({"sentence": sentences}, dtype=str)


def _joined(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _editions(results: Results) -> Iterator[str]:
    names = [name for name in results.datasets if results.is_in_the_paper(name)]
    full = [results.title(name) for name in names if results.editions[name].kind == "full"]
    rest = [results.label(name) for name in names if results.editions[name].kind != "full"]
    yield f"This run has the paper's own data for {_joined(full or ['no dataset'])}." + (
        f" Results on {_joined(rest)} are indicative: they come from other data, and can "
        "neither confirm nor refute a published number."
        if rest
        else ""
    )


def _values(results: Results) -> Iterator[str]:
    for protocol, opening in _METHODS.items():
        same, other = (
            [row for row in rows if row["item"] != "abstract"]
            for rows in (
                results.rows("reproduction", protocol=protocol, verdict=verdict)
                for verdict in (REPRODUCED, DIFFERS)
            )
        )
        if same or other:
            unknown = sum(row["reason"] == UNKNOWN_CAUSE for row in other)
            causes = {"other settings close the gap": len(other) - unknown}
            causes["the cause is unknown"] = unknown
            rest = _joined([f"{cause} for {count}" for cause, count in causes.items() if count])
            total = plural(len(same) + len(other), "published value")
            yield f"{opening}, {len(same)} of {total} on that data are reproduced." + (
                rest and f" Of the rest, {rest}."
            )


def _claims(results: Results) -> Iterator[str]:
    tested: dict[str, list[Row]] = {}
    for row in results.rows("claims"):
        if row["cases"]:
            tested.setdefault(row["statement"], []).append(row)
    for statement, rows in tested.items():
        outcomes = [
            f"{row['outcome']} ({row['passed']} of {plural(row['cases'], 'case')})"
            + (
                f" by {row['by'].replace('_', ' ') or _MEASURES[row['protocol']]}"
                if rows[1:]
                else ""
            )
            for row in rows
        ]
        yield f"“{statement}” On this run's data, that {_joined(outcomes)}."


def _accuracy(results: Results, dataset: str) -> str:
    pivot = results.test_accuracies("pivot", "paper")[dataset]["value"]
    best = max(results.test_accuracies(name)[dataset]["value"] for name in ("logistic", "cnn"))
    chance = results.one("health", dataset=dataset)["chance"]
    return (
        f"On {results.label(dataset)}, pivots alone classify the test sentences with a balanced "
        f"accuracy of {pivot:.1%}. Chance gives {chance:.1%}, and the better of two trained "
        f"classifiers {best:.1%}."
    )


def _dataset(results: Results, dataset: str) -> Iterator[str]:
    yield results.withheld(dataset) or _accuracy(results, dataset)
    rows = results.sound_rows("audit", dataset=dataset, protocol="paper", metric="pivot_share")
    shares = [
        f"{row['value']:.1%} for {row['system']} "
        f"(by chance {results.audited(row, 'pivot_share_chance')['value']:.1%})"
        for row in rows
        if row["system_kind"] != "baseline" and pd.notna(row["value"])
    ]
    if shares:
        yield f"There, the share of pivots among the changed words is {_joined(shares)}."
