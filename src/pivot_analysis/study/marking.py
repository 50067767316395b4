"""Results for readers: the baseline and flagged systems marked, and advice in the config's keys."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pandas as pd

from pivot_analysis.audit.swap import SYSTEM
from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.study.results import Results

BASELINE = f"{SYSTEM} (added by us)"
NAMING_COLUMNS = ["system", "a", "b"]
_OF_CLASSIFIERS = ("accuracy", "tests", "reproduction")
_FLAG = re.compile(
    r"(?<![\w'-])--((?:\w+-)columns?|encoding|sheet|classes|labels|target|source|p0|f0|mask|fit"
    r"|scores|scorers|encoder|language-model|style-(?:words|model|labels))(?![\w-])"
)


def flagged_names(results: Results) -> dict[str, str]:
    """For each flagged system of one dataset, a name that says so."""
    flagged = [row["system"] for row in results.rows("systems") if row["failure"]]
    return {n: f"{n[:-1]}, flagged)" if n.endswith(")") else f"{n} (flagged)" for n in flagged}


def marked_results(results: Results, flagged: Mapping[str, str] | None = None) -> Results:
    """With the baseline's name saying who added it, and with any `flagged_names`."""
    names = {**(flagged or {}), SYSTEM: BASELINE}
    systems = [row["system"] for row in results.rows("systems")]
    tables = {}
    for name, table in results.tables.items():
        tables[name] = table if name in _OF_CLASSIFIERS else _renamed(table, names)
    for name, column in (("audit_warnings", "warning"), ("readings", "text"), ("systems", "notes")):
        if column in tables.get(name, ()):
            messages = [_reworded(message, systems) for message in tables[name][column]]
            tables[name] = tables[name].assign(**{column: messages})
    return replace(results, tables=tables)


def marked_evaluation(result: EvaluationResult, flagged: Mapping[str, str]) -> EvaluationResult:
    """Named as in `marked_results`, and without the sentences of a baseline that is a control."""
    systems, names = result.systems, {**flagged, SYSTEM: BASELINE}
    is_control = result.sentences["system"].map(systems["control"])
    result = replace(result, sentences=result.sentences[~is_control])
    tables = ("intervals", "comparisons", "sentences", "survivors")
    return replace(
        result,
        systems=systems.rename(index=names),
        warnings=[_reworded(warning, systems.index) for warning in result.warnings],
        **{name: _renamed(getattr(result, name), names) for name in tables},  # type: ignore[arg-type]
    )


def _renamed(table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    columns = table.columns.intersection(NAMING_COLUMNS)
    return table.assign(**{column: table[column].replace(dict(names)) for column in columns})


def _reworded(message: str, systems: Iterable[str]) -> str:
    """With the baseline marked, and the config's key in place of each of the commands' flags."""
    longest_first = sorted({SYSTEM, *systems}, key=len, reverse=True)
    any_name = rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"
    message = re.sub(any_name, lambda name: BASELINE if name[0] == SYSTEM else name[0], message)
    return _FLAG.sub(_config_key, message)


def _config_key(flag: re.Match[str]) -> str:
    key = "sources" if flag[1] == "source" else flag[1].replace("-", "_")
    return f"the config's `{key}`"
