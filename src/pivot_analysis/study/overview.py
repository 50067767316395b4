"""The two or three sentences with which a report on the paper opens."""

import pandas as pd

from pivot_analysis.messages import plural
from pivot_analysis.study.results import Results
from pivot_analysis.study.verdicts import DIFFERS, REPRODUCED, tally
from pivot_analysis.wording import joined, sentences

_VALUES = {
    "released": "by the method of the authors' code",
    "paper": "by the printed method",
    "": "among sizes and baselines",
}
_CLAIMS = {
    1: "pivots classify sentences",
    2: "swapping them changes the style",
    3: "models change only words",
}
_MEASURES = {"paper": "the printed measure", "released": "the authors' code"}


def overview_table(results: Results) -> pd.DataFrame:
    """A `sentence` in each row. A run without any of the paper's datasets has none."""
    found = sentences(_claims(results), _values(results), _caveats(results))
    return pd.DataFrame({"sentence": found if results.is_about_the_paper else []}, dtype=str)


def _editions(results: Results, full: bool) -> list[str]:
    """The titles of the paper's datasets that are, or are not, the paper's own data."""
    names = filter(results.is_in_the_paper, results.datasets)
    return [results.title(n) for n in names if (results.editions[n].kind == "full") == full]


def _claims(results: Results) -> str:
    parts = []
    for number, claim in _CLAIMS.items():
        outcomes: dict[str, list[str]] = {}
        for row in results.rows("claims", claim=number):
            if row["cases"]:
                measure = row["by"].replace("_", " ") or _MEASURES[row["protocol"]]
                outcomes.setdefault(row["outcome"], []).append(measure)
        found = [f"{outcome} by {joined(measures)}" for outcome, measures in outcomes.items()]
        if found:
            parts.append(f"that {claim} {', and '.join(found if found[1:] else outcomes)}")
    return f"On this run's data, the claim {'; the claim '.join(parts)}" if parts else ""


def _values(results: Results) -> str:
    parts: list[str] = []
    for protocol, counts in tally(results).items():
        if total := counts[REPRODUCED] + counts[DIFFERS]:
            tested = total if parts else plural(total, "published value")
            bars = _bars(results, protocol, counts[REPRODUCED])
            parts.append(f"{counts[REPRODUCED]} of {tested} {_VALUES[protocol]}{bars}")
    if not parts:
        return "This run has none of the paper's own data, so it can test no published value"
    data = joined(_editions(results, full=True))
    return f"On the paper's own data ({data}), we reproduce {joined(parts)}"


def _bars(results: Results, protocol: str, reproduced: int) -> str:
    """How many of the `reproduced` values are bars, of which one figure has many."""
    which = {"item": "figure5", "protocol": protocol, "verdict": REPRODUCED, "extra": False}
    if not (bars := len(results.rows("reproduction", **which))):
        return ""
    return f" ({'all' if bars == reproduced else f'{bars} of the'} {reproduced} in Figure 5)"


def _caveats(results: Results) -> str:
    parts = []
    if others := _editions(results, full=False):
        named = joined(others) if len(others) < 4 else plural(len(others), "dataset")
        parts.append(f"results on {named} come from other data, and are only indicative")
    if failed := sum(bool(row["failure"]) for row in results.rows("systems")):
        parts.append(f"no claim rests on the {plural(failed, 'flagged system')}")
    clause = "; ".join(parts)
    return clause[:1].upper() + clause[1:]
