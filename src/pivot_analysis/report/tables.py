"""Tables 1 to 6 of the paper, with the published values beside ours, and some of our own."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.report.formats import Number, show
from pivot_analysis.report.terms import value_format, value_name
from pivot_analysis.study.accuracy import UNTUNED
from pivot_analysis.study.published_values import published_value
from pivot_analysis.study.results import Results

MISSING = "missing"
_INTERVALS = "± is half the width of the 95% interval."
_RUNS = (
    "Released outputs are other people's runs, and those marked (ours) were trained by this "
    "workflow. The paper's own outputs were not found."
)
_CHANCE = "Chance replaces each output by a random target-class sentence of the source's length."
_LENGTHS = "Sentence length is the test split's, and % of length is of each system's own sources."
_FLAGGED = "A flagged system has failed in its outputs or its training, and carries no claim."
_EDITS = {
    "modified words": ("modified", 2),
    "pivots (%)": ("pivot_share", 1),
    "masked distance": ("masked_distance", 2),
}
_COUNTS = ("modified", "masked_distance", "sentence_length")
_READERS_NAMES = {name: f"ours ({name} protocol)" for name in PROTOCOLS}
_READERS_NAMES |= {f"{name} chance": f"chance ({name} protocol)" for name in PROTOCOLS}
_DISTANCES = {**{str(d): str(d) for d in range(7)}, ">6": "over_6"}


Row = dict[tuple[str, str], Number | str | None]
"""Cells by (group, column). The columns that name a row have no group."""


@dataclass(frozen=True)
class Table:
    """One of the paper's tables. Every row has the same keys."""

    title: str
    note: str
    rows: list[Row]
    has_intervals: bool = True

    @property
    def headings(self) -> list[str]:
        """Each column's group and name."""
        return [f"{group} {name}".strip() for group, name in self.rows[0]]

    def for_readers(self) -> "Table":
        """The table without empty columns, and with headings that say which values are ours."""
        kept = [key for key in self.rows[0] if any(row[key] is not None for row in self.rows)]
        shown = {key: (key[0], _READERS_NAMES.get(key[1], key[1])) for key in kept}
        return replace(self, rows=[{shown[key]: row[key] for key in kept} for row in self.rows])


def _number(row: Mapping[str, Any] | None, factor: float = 1, digits: int = 2) -> Number | str:
    if row is None:
        return MISSING
    return Number(factor * row["value"], f",.{digits}f", factor * row["low"], factor * row["high"])


class _System(NamedTuple):
    dataset: str
    name: str
    role: str
    flagged: bool

    @property
    def label(self) -> str:
        return f"{self.name}, flagged" if self.flagged else self.name


def _row_labels(results: Results, dataset: str, **more: str) -> Row:
    edition = results.editions[dataset].edition
    names = {"dataset": results.title(dataset), "edition": edition, **more}
    return {("", name): value for name, value in names.items()}


def _published(
    results: Results, dataset: str, system: str, metric: str, digits: int = 2
) -> Number | None:
    value = published_value(dataset, system, metric)
    if value is None or not results.has_published_values(dataset):
        return None
    return Number(value, f",.{digits}f")


def _audited(
    results: Results, key: _System, protocol: str, metric: str, digits: int = 2
) -> Number | str:
    which = {"dataset": key.dataset, "system": key.name, "protocol": protocol}
    factor = 1 if metric.removesuffix("_chance") in _COUNTS else 100
    return _number(results.row("audit", **which, metric=metric), factor, digits)


def _main_datasets(results: Results) -> list[str]:
    """Those of Tables 3 to 6: the ones that the paper audits, or in a run without any, all."""
    audited = [name for name in results.datasets if _published(results, name, "CG", "modified")]
    return audited or results.datasets


def _systems(results: Results, datasets: Iterable[str]) -> list[_System]:
    """Every audited system of these datasets but the baseline, with CG and CA first."""
    systems = []
    for dataset in datasets:
        rows = results.rows("systems", dataset=dataset, status="ok")
        rows.sort(key=lambda row: ("CG", "CA", "").index(row["role"]))
        systems += [
            _System(dataset, row["system"], row["role"], bool(row["failure"]))
            for row in rows
            if row["system_kind"] != "baseline"
        ]
    return systems


def _main_systems(results: Results) -> list[_System]:
    """Every CG and CA of the main datasets, and a user's systems."""
    own = {(row["dataset"], row["system"]) for row in results.rows("systems", own=True)}
    systems = _systems(results, _main_datasets(results))
    return [each for each in systems if each.role or (each.dataset, each.name) in own]


def _or_none(rows: list[Row]) -> list[Row]:
    return rows or [{("", "dataset"): "none in this run"}]


def _table1(results: Results) -> Table:
    rows = []
    for dataset in results.editions:
        health = results.row("health", dataset=dataset)
        row = _row_labels(results, dataset, classes=health["classes"] if health else "")
        for split in ("train", "dev", "test"):
            row[split, "published"] = _published(results, dataset, "", f"{split}_size", 0)
            row[split, "ours"] = Number(health[f"{split}_size"], ",.0f") if health else MISSING
        rows.append(row)
    cut = [results.title(r["dataset"]) for r in results.rows("health", dev_from_train=True)]
    note = "Sentences before balancing."
    note += " The published sizes are truncated." if results.is_about_the_paper else ""
    return Table(
        "Table 1. Datasets",
        note + (f" Dev is a part of train in: {', '.join(cut)}." if cut else ""),
        _or_none(rows),
        has_intervals=False,
    )


def _about_runs(results: Results) -> str:
    """Whose outputs the rows are, which of the paper's rows there are none for, and the flags."""
    notes = [_RUNS] if results.is_about_the_paper else []
    systems = _main_systems(results)
    found = {(each.dataset, each.role) for each in systems}
    absent = [
        f"{role} on {results.title(dataset)}"
        for dataset in results.editions
        for role in ("CG", "CA")
        if (dataset, role) not in found and _published(results, dataset, role, "modified")
    ]
    if absent:
        notes.append(f"This run has no outputs of {', '.join(absent)}.")
    return " ".join([*notes, _about_marks(systems)])


def _about_marks(systems: Iterable[_System]) -> str:
    return f"{_FLAGGED} {_INTERVALS}" if any(each.flagged for each in systems) else _INTERVALS


def _table2(results: Results) -> Table:
    rows = []
    for dataset in results.editions:
        lines = [("dev", "dev", "pivot"), ("test", "test", "pivot")]
        if results.row("health", dataset=dataset, dev_from_train=True):
            lines.append(("test, untuned", "test", UNTUNED))
        for name, split, pivot in lines:
            row, metric = _row_labels(results, dataset, split=name), f"{split}_accuracy"
            which = {"dataset": dataset, "split": split, "subset": "all"}
            row["pivot", "published"] = _published(results, dataset, "pivot", metric)
            for protocol in PROTOCOLS:
                found = results.row("accuracy", **which, system=pivot, protocol=protocol)
                row["pivot", protocol] = _number(found, 100)
            for model, group in (("logistic", "logistic"), ("cnn", "CNN")):
                ours = _number(results.row("accuracy", **which, system=model), 100)
                both = _published(results, dataset, model, metric), ours
                row[group, "published"], row[group, "ours"] = (
                    both if name == split else (None, None)
                )
            rows.append(row)
    note = (
        "p0 and f0 are chosen on dev, and the baselines stop on dev. An untuned row is an extra at "
        f"the released code's defaults, p0 = 0.7 and f0 = 1. {_INTERVALS}"
    )
    note = " ".join(filter(None, [note, *map(results.withheld, results.datasets)]))
    return Table("Table 2. Balanced accuracy (%)", note, _or_none(rows))


def _audit_rows(
    results: Results, groups: Mapping[str, tuple[str, str, int, int]], chance: str = ""
) -> list[Row]:
    """`groups` gives each its published metric, our metric, and the decimals of both."""
    rows = []
    for key in _main_systems(results):
        row = _row_labels(results, key.dataset, system=key.label)
        for group, (theirs, ours, their_digits, digits) in groups.items():
            row[group, "published"] = _published(
                results, key.dataset, key.role, theirs, their_digits
            )
            for protocol in PROTOCOLS:
                row[group, protocol] = _audited(results, key, protocol, ours, digits)
                if ours == chance:
                    by_chance = _audited(results, key, protocol, f"{ours}_chance", digits)
                    row[group, f"{protocol} chance"] = by_chance
        rows.append(row)
    return _or_none(rows)


def _table3(results: Results) -> Table:
    groups = {
        "modified words": ("modified", "modified", 2, 2),
        "% of length": ("modified_percent", "modified_share", 0, 1),
    }
    rows, note = _audit_rows(results, groups), _about_runs(results)
    systems = _main_systems(results)
    is_compared = any(_published(results, key.dataset, "", "sentence_length") for key in systems)
    for key, row in zip(systems, rows, strict=False):
        group = "sentence length" if is_compared else "source length"
        row[group, "published"] = _published(results, key.dataset, "", "sentence_length")
        if is_compared:
            row[group, "ours"] = Number(
                results.one("health", dataset=key.dataset)["test_length"], ",.2f"
            )
        else:
            row[group, "paper"] = _audited(results, key, "paper", "sentence_length")
    if is_compared:
        note = f"{_LENGTHS} {note}"
    return Table("Table 3. Modified words per sentence", note, rows)


def _table4(results: Results) -> Table:
    rows = _audit_rows(results, {"share": ("pivot_percent", "pivot_share", 2, 1)}, "pivot_share")
    title = "Table 4. Pivots among the modified words (%)"
    return Table(title, f"{_CHANCE} {_about_runs(results)}", rows)


def _table5(results: Results) -> Table:
    rows: list[Row] = []
    cited = set()
    for key in _main_systems(results):
        lines: dict[str, list[Any]] = {
            "published": [
                _published(results, key.dataset, key.role, f"distance_{d}_percent")
                for d in _DISTANCES.values()
            ]
        }
        for protocol in PROTOCOLS:
            lines[protocol] = [
                _audited(results, key, protocol, f"distance_{d}", 1) for d in _DISTANCES.values()
            ]
        if lines["published"][0] is None or (key.dataset, key.role) in cited:
            del lines["published"]
        cited.add((key.dataset, key.role))
        for name, values in lines.items():
            system = key.role if name == "published" else key.label
            shares = {("distance", d): v for d, v in zip(_DISTANCES, values, strict=True)}
            rows.append(_row_labels(results, key.dataset, system=system, values=name) | shares)
    note = (
        "The paper protocol masks the modified words and counts words. The released one masks "
        f"every pivot and counts the characters of word ids. {_about_runs(results)}"
    )
    return Table("Table 5. Pairs at each masked edit distance (%)", note, _or_none(rows))


def _table6(results: Results) -> Table:
    groups = {
        "masked distance": ("masked_distance", "masked_distance", 2, 2),
        "% of length": ("masked_distance_percent", "masked_distance_share", 1, 1),
    }
    rows = _audit_rows(results, groups, "masked_distance")
    return Table("Table 6. Mean masked edit distance", f"{_CHANCE} {_about_runs(results)}", rows)


def _table7(results: Results) -> Table:
    main = _main_datasets(results)
    systems = _systems(results, [name for name in results.datasets if name not in main])
    rows = []
    for key in systems:
        row = _row_labels(results, key.dataset, system=key.label)
        for (group, (metric, digits)), protocol in product(_EDITS.items(), PROTOCOLS):
            row[group, protocol] = _audited(results, key, protocol, metric, digits)
            if metric != "modified":
                by_chance = _audited(results, key, protocol, f"{metric}_chance", digits)
                row[group, f"{protocol} chance"] = by_chance
        rows.append(row)
    note = f"The paper has no such table. {_CHANCE} {_about_marks(systems)}"
    return Table("Table 7. The systems of the other datasets", note, _or_none(rows))


def _which_protocol(results: Results) -> list[str]:
    return ["Under the paper protocol."] * results.is_about_the_paper


def _accuracy_table(results: Results) -> Table:
    classifiers = {"pivots": ("pivot", "paper"), "logistic": ("logistic", ""), "CNN": ("cnn", "")}
    rows = []
    for dataset in results.datasets:
        row = _row_labels(results, dataset)
        for name, (system, protocol) in classifiers.items():
            which = {"dataset": dataset, "system": system, "protocol": protocol}
            row["accuracy", name] = _number(
                results.row("accuracy", **which, split="test", subset="all"), 100
            )
        rows.append(row)
    notes = [*_which_protocol(results), _INTERVALS, *map(results.withheld, results.datasets)]
    return Table("Balanced test accuracy (%)", " ".join(filter(None, notes)), _or_none(rows))


def _edits_table(results: Results) -> Table:
    systems = _systems(results, results.datasets)
    rows = []
    for key in systems:
        row = _row_labels(results, key.dataset, system=key.label)
        for group, (metric, digits) in _EDITS.items():
            row[group, "measured"] = _audited(results, key, "paper", metric, digits)
            if metric != "modified":
                row[group, "chance"] = _audited(results, key, "paper", f"{metric}_chance", digits)
        rows.append(row)
    note = " ".join([*_which_protocol(results), _CHANCE, _about_marks(systems)])
    return Table("What each system changes", note, _or_none(rows))


PLAIN_TABLES = {"accuracy": _accuracy_table, "edits": _edits_table}
"""What was measured, with nothing published beside it."""
TABLES: dict[str, Callable[[Results], Table]] = {
    f"table{number}": build
    for number, build in enumerate(
        (_table1, _table2, _table3, _table4, _table5, _table6, _table7), start=1
    )
}


def comparison_text(results: Results) -> str:
    """For the terminal: a dataset's numbers beside the published ones, if there are any."""
    lines: dict[str, dict[str, str]] = {}
    for row in results.rows("reproduction"):
        # Distributions and shares of the length are left to the page.
        is_detail = row["item"] in ("table5", "figure5", "abstract")
        is_share = row["metric"] in ("modified_percent", "masked_distance_percent")
        if is_detail or is_share or not results.is_about_the_paper:
            continue
        name = value_name(row["item"], row["system"], row["metric"])
        name += " (an extra)" if row.get("extra") else ""
        spec = value_format(row["item"])
        line = lines.setdefault(name, {"published": show(row["published"], spec)})
        verdict = "flagged" if results.failure(row) else row["verdict"]
        for protocol in [row["protocol"]] if row["protocol"] else PROTOCOLS:
            line[f"ours ({protocol})"] = f"{show(row['measured'], spec)} {verdict:>10}"
    if not lines:
        return ""
    title = ", ".join(map(results.label, results.datasets))
    table = pd.DataFrame.from_dict(lines, orient="index").to_string()
    return f"{title}, under the printed method and under the released code's:\n{table}"
