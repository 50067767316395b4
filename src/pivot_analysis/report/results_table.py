"""The results table of a paper, in LaTeX, Markdown, CSV and HTML."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.leaderboard import Standings, competing, entered, standings
from pivot_analysis.evaluation.measures import LEADERBOARD, all_measures
from pivot_analysis.evaluation.result import EvaluationResult
from pivot_analysis.measures import Measure
from pivot_analysis.messages import listing, quoted
from pivot_analysis.report.escape import escape_markdown, escape_terminal
from pivot_analysis.report.formats import Number, measured
from pivot_analysis.report.methods import caption
from pivot_analysis.report.text_table import Cell, Column, TextTable
from pivot_analysis.wording import ALPHA


class Entry(NamedTuple):
    """A value with its test against the best of its column, and whether it is the best."""

    number: Number
    best: bool = False


@dataclass(frozen=True, repr=False)
class ResultsTable:
    """Systems by measures, with the controls last."""

    measures: dict[str, Measure]
    columns: dict[tuple[str, str], dict[str, Entry]]
    """Each system's entry, by target class and measure. The target of all pairs is ""."""
    is_control: dict[str, bool]
    note: str
    signature: str

    def to_frame(self) -> pd.DataFrame:
        """Unrounded values. Each has its `_low`, `_high`, `_best`, and `_p` against the best."""
        frame = pd.DataFrame(self.is_control.items(), columns=["system", "control"])
        parts = [frame]
        for (target, key), entries in self.columns.items():
            name = f"{key}_to_{target}" if target else key
            rows = [(n.value, n.low, n.high, best, n.p) for n, best in entries.values()]
            suffixes = ("", "_low", "_high", "_best", "_p")
            parts.append(pd.DataFrame(rows, columns=[name + suffix for suffix in suffixes]))
        return pd.concat(parts, axis=1)

    def to_markdown(self) -> str:
        """A pipe table, its caption and its signature."""
        return f"{self._text().to_markdown()}\n{escape_markdown(f'Signature: {self.signature}')}\n"

    def to_latex(self) -> str:
        """A `table*` environment that fits the text width."""
        return f"% Signature: {escape_terminal(self.signature)}\n{self._text().to_latex()}"

    def to_html(self) -> str:
        """A table for a notebook, followed by its caption."""
        return self._text().to_html()

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _text(self) -> TextTable:
        columns = [Column("System", is_number=False)]
        rows = {name: [Cell(name)] for name in self.is_control}
        for (target, key), entries in self.columns.items():
            measure = self.measures[key]
            arrow = "↓" if measure.better == "lower" else "↑"
            label = f"{measure.label}{' (%)' * measure.is_share} {arrow}"
            columns.append(Column(label, target and f"To {target}:"))
            for name, (number, best) in entries.items():
                rows[name].append(Cell(str(number), best, number.p < ALPHA))
        controls = sum(self.is_control.values())
        return TextTable(columns, list(rows.values()), self.note, set_apart=controls)


def results_table(
    result: EvaluationResult, columns: Sequence[str] | None, by_direction: bool
) -> ResultsTable:
    """The chosen measures, for all pairs together or for each target class apart."""
    measures, systems = _chosen(result, columns), result.systems
    parts = {"": Standings(systems, result.intervals, result.comparisons)}
    if by_direction and result.scored is not None:
        if result.scored["target"].isna().any():
            raise InputError("--by-direction needs a target for every pair.")
        own, seed = result.own_scores, result.scorers["seed"]
        targets = result.scored.groupby("target")
        parts = {str(t): standings(rows.reset_index(drop=True), own, seed) for t, rows in targets}
    names = [*result.sentences["system"].unique(), *systems.index[systems["control"]]]
    entries = {
        (target, key): _entries(part, measure, names)
        for target, part in parts.items()
        for key, measure in measures.items()
    }
    is_control = {name: bool(systems["control"][name]) for name in names}
    return ResultsTable(measures, entries, is_control, caption(result, measures), result.signature)


def _chosen(result: EvaluationResult, columns: Sequence[str] | None) -> dict[str, Measure]:
    known = measured(result.systems, all_measures(result.own_scores))
    default = [key for key in (*LEADERBOARD, *result.own_scores) if key in known]
    default = [key for key in default if known[key].in_table]
    chosen = {}
    for entry in columns.split(",") if isinstance(columns, str) else columns or default:
        key = entry if entry in known else entry.removesuffix(":min")
        if key not in known:
            raise InputError(f"There is no column {quoted(key)}. Choose from {listing(known, 40)}.")
        chosen[key] = known[key] if key == entry else replace(known[key], better="lower")
    return chosen


def _entries(part: Standings, measure: Measure, names: Sequence[str]) -> dict[str, Entry]:
    """Of the `competing` systems, those that print as the best does are best too."""
    sign = -1 if measure.better == "lower" else 1
    rivals = part.systems.loc[entered(part.systems, measure.key)].index
    real = part.systems.loc[competing(part.systems, measure.key), measure.key]
    best = _best(sign * real, part) if len(rivals) > 1 else None
    p = {}
    for test in part.comparisons[part.comparisons["metric"] == measure.key].to_dict("records"):
        ahead, behind = ("a", "b") if sign * test["difference"] > 0 else ("b", "a")
        if test[ahead] == best and test[behind] in rivals:
            p[test[behind]] = test["p_holm"]
    in_percent = measure.is_share or measure.percent_in_tables
    scale, spec = (100, ".1f") if in_percent else (1, measure.spec)
    rows = part.intervals[part.intervals["metric"] == measure.key].set_index("system")
    values = scale * rows[["value", "low", "high"]].reindex(names)
    numbers = {
        name: Number(value, spec, low, high, p.get(name, float("nan")))
        for name, value, low, high in values.itertuples()
    }
    tied = [name for name in real.index if best and str(numbers[name]) == str(numbers[best])]
    return {name: Entry(n, name in tied and not n.p < ALPHA) for name, n in numbers.items()}


def _best(values: pd.Series, part: Standings) -> str | None:
    """The system with the highest value, unless a competing one rewrites another test set."""
    best, tests = str(values.idxmax()), part.comparisons
    met = {best, *tests["b"][tests["a"] == best], *tests["a"][tests["b"] == best]}
    has_values = part.systems.index.isin(part.intervals.dropna(subset="value")["system"])
    rivals = part.systems.index[competing(part.systems, "pairs") & has_values]
    return best if met.issuperset(rivals) else None
