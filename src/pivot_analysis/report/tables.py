"""Tables 1 to 6 of the paper, with the published values beside ours."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.report.formats import Number
from pivot_analysis.report.names import TABLES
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


def paper_tables(results: Results) -> dict[str, Table]:
    """`table1` to `table6`."""
    builders = (_table1, _table2, _table3, _table4, _table5, _table6)
    return {name: build(results) for name, build in zip(TABLES, builders, strict=True)}


def _number(row: Mapping[str, Any] | None, factor: float = 1, digits: int = 2) -> Number | str:
    if row is None:
        return MISSING
    return Number(factor * row["value"], f",.{digits}f", factor * row["low"], factor * row["high"])


class _System(NamedTuple):
    dataset: str
    name: str
    role: str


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


def _systems(results: Results) -> Iterator[_System]:
    """Every CG and CA, and a user's systems. A dataset that has none still gets a row."""
    for dataset, edition in results.editions.items():
        listed = []
        for role in ("CG", "CA"):
            found = results.rows("systems", dataset=dataset, role=role)
            is_lacking = edition.kind != "user" and all(r["system_kind"] == "ours" for r in found)
            if is_lacking and (not found or _published(results, dataset, role, "modified")):
                listed.append(_System(dataset, role, role))
            listed += [_System(dataset, row["system"], role) for row in found]
        own = results.rows("systems", dataset=dataset, role="", system_kind="user")
        listed += [_System(dataset, row["system"], "") for row in own]
        yield from listed or [_System(dataset, "none given", "")]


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
        rows,
        has_intervals=False,
    )


def _about_runs(results: Results) -> str:
    return f"{_RUNS} {_INTERVALS}" if results.is_about_the_paper else _INTERVALS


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
    return Table("Table 2. Balanced accuracy (%)", note, rows)


def _audit_rows(
    results: Results, groups: Mapping[str, tuple[str, str, int, int]], chance: str = ""
) -> list[Row]:
    """`groups` gives each its published metric, our metric, and the decimals of both."""
    rows = []
    for key in _systems(results):
        row = _row_labels(results, key.dataset, system=key.name)
        for group, (theirs, ours, their_digits, digits) in groups.items():
            of_sources = theirs == "sentence_length"
            role = "" if of_sources else key.role
            row[group, "published"] = _published(results, key.dataset, role, theirs, their_digits)
            for protocol in ["paper"] if of_sources else PROTOCOLS:
                row[group, protocol] = _audited(results, key, protocol, ours, digits)
                if ours == chance:
                    by_chance = _audited(results, key, protocol, f"{ours}_chance", digits)
                    row[group, f"{protocol} chance"] = by_chance
        rows.append(row)
    return rows


def _table3(results: Results) -> Table:
    groups = {
        "modified words": ("modified", "modified", 2, 2),
        "% of length": ("modified_percent", "modified_share", 0, 1),
        "source length": ("sentence_length", "sentence_length", 2, 2),
    }
    title = "Table 3. Modified words per sentence"
    return Table(title, _about_runs(results), _audit_rows(results, groups))


def _table4(results: Results) -> Table:
    rows = _audit_rows(results, {"share": ("pivot_percent", "pivot_share", 2, 1)}, "pivot_share")
    title = "Table 4. Pivots among the modified words (%)"
    return Table(title, f"{_CHANCE} {_about_runs(results)}", rows)


def _table5(results: Results) -> Table:
    rows: list[Row] = []
    for key in _systems(results):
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
        is_repeat = key.name.endswith("(ours)") or lines["published"][0] is None
        for name, values in list(lines.items())[is_repeat:]:
            shares = {("distance", d): v for d, v in zip(_DISTANCES, values, strict=True)}
            rows.append(_row_labels(results, key.dataset, system=key.name, values=name) | shares)
    note = (
        "The paper protocol masks the modified words and counts words. The released one masks "
        f"every pivot and counts the characters of word ids. {_about_runs(results)}"
    )
    return Table("Table 5. Pairs at each masked edit distance (%)", note, rows)


def _table6(results: Results) -> Table:
    groups = {
        "masked distance": ("masked_distance", "masked_distance", 2, 2),
        "% of length": ("masked_distance_percent", "masked_distance_share", 1, 1),
    }
    rows = _audit_rows(results, groups, "masked_distance")
    return Table("Table 6. Mean masked edit distance", f"{_CHANCE} {_about_runs(results)}", rows)
