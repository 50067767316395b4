"""Every dataset's results, gathered into tidy tables that name the edition on each row."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.datasets.records import read_record, read_systems
from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.storage import StrPath, read_frame

PROVENANCE_VERSION = 1
_LABELS = ("dataset", "edition", "kind")
_AUDIT_TABLES = {
    "summary": "audit",
    "sweep": "audit_sweep",
    "ablation": "audit_ablation",
    "substitutions": "substitutions",
    "examples": "pair_examples",
}


def _dataset_tables(folder: Path, dataset: str) -> Iterator[tuple[str, pd.DataFrame]]:
    for path in sorted((folder / "study" / dataset).glob("*.parquet")):
        yield path.stem, read_frame(path)
    for protocol in PROTOCOLS:
        for name in ("grid", "histogram"):
            table = read_frame(folder / "pivots" / dataset / protocol / f"{name}.parquet")
            yield name, table.assign(protocol=protocol)
    described = read_systems(folder / "data" / dataset / "systems.json")
    systems = pd.DataFrame(
        {
            "system": name,
            "system_kind": entry["kind"],
            "role": entry["role"] or "",
            **{key: entry[key] for key in ("status", "reason", "pairs", "credit")},
            "notes": " ".join(entry["notes"]),
        }
        for name, entry in described.items()
    )
    yield "systems", systems
    for file, name in _AUDIT_TABLES.items():
        if len(table := read_frame(folder / "audit" / dataset / f"{file}.parquet")):
            yield name, table.merge(systems[["system", "system_kind", "role"]], on="system")
    yield "swap", read_frame(folder / "swap" / dataset / "success.parquet")


@dataclass
class Results:
    """`editions` has the record of every dataset of the run, also of those not to be had."""

    editions: Mapping[str, Mapping[str, Any]]
    tables: dict[str, pd.DataFrame]
    authors_stop_words: bool = True
    _indexes: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def gather(
        cls, folder: StrPath, editions: Sequence[StrPath], authors_stop_words: bool
    ) -> Results:
        """Read what the earlier stages left under the results `folder`."""
        records = {record["dataset"]: record for record in map(read_record, editions)}
        parts: dict[str, list[pd.DataFrame]] = {}
        for dataset, record in records.items():
            if record["available"]:
                for name, table in _dataset_tables(Path(folder), dataset):
                    if len(table):
                        labels = pd.DataFrame({key: record[key] for key in _LABELS}, table.index)
                        parts.setdefault(name, []).append(pd.concat([labels, table], axis=1))
        tables = {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}
        return cls(records, tables, authors_stop_words)

    def rows(self, table: str, **equal: Any) -> list[dict[str, Any]]:
        """The rows of a table whose columns have the given values. A missing table has none."""
        if table not in self.tables:
            return []
        frame = self.tables[table]
        key = (table, *equal)
        if key not in self._indexes or self._indexes[key][0] is not frame:
            index: dict[tuple[Any, ...], list[dict[str, Any]]] = {}
            for row in frame.to_dict("records"):
                index.setdefault(tuple(row[column] for column in equal), []).append(row)
            self._indexes[key] = frame, index
        return list(self._indexes[key][1].get(tuple(equal.values()), ()))

    def row(self, table: str, **equal: Any) -> dict[str, Any] | None:
        """The first of `rows`, or None."""
        return next(iter(self.rows(table, **equal)), None)

    def one(self, table: str, **equal: Any) -> dict[str, Any]:
        """The first of `rows`, which must exist."""
        return self.rows(table, **equal)[0]

    def test_accuracies(self, system: str, protocol: str = "") -> dict[str, dict[str, Any]]:
        """One classifier's row of test accuracy, by dataset."""
        rows = self.rows("accuracy", system=system, protocol=protocol, split="test", subset="all")
        return {row["dataset"]: row for row in rows}
