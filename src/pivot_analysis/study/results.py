"""A run's results as tidy tables, which name the dataset and its edition on each row."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from pivot_analysis.datasets.records import Edition
from pivot_analysis.options import options_from
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import (
    StrPath,
    atomic_path,
    read_frame,
    read_versioned,
    write_frame,
    write_versioned,
)
from pivot_analysis.study.published_values import published_value

PROVENANCE_VERSION = 1
PIVOT_TABLES = ("grid", "histogram")
STUDY_TABLES = (
    *("health", "accuracy", "tests", "seeds", "shuffled", "ablation", "leak", "rankings"),
    *("ablation_bars", "ngrams", "strong_pivots", "examples", "role_accuracy"),
)
AUDIT_TABLES = {
    "audit": "summary",
    "audit_sweep": "sweep",
    "audit_ablation": "ablation",
    "audit_comparisons": "comparisons",
    "audit_warnings": "warnings",
    "substitutions": "substitutions",
    "pair_examples": "examples",
    "structure": "structure",
    "kind_examples": "kind_examples",
}
"""Each with its name among the files of one dataset's audit."""
TABLES = (
    *(*PIVOT_TABLES, *STUDY_TABLES, *AUDIT_TABLES, "systems", "swap", "seed_spread", "points"),
    *("correlations", "claims", "claim_cases", "findings", "finding_cases", "reproduction"),
    *("overview", "swap_examples", "checks", "operating_points", "rejudged"),
    *("classes", "readings", "lexicon", "lexicon_examples"),
)
Row = Mapping[str, Any]


@dataclass
class Results:
    """The `TABLES` of a run, with its editions and settings. An empty table may be left out."""

    editions: Mapping[str, Edition]
    """Every dataset of the run, also those that are not available."""
    tables: dict[str, pd.DataFrame]
    authors_stop_words: bool = True
    settings: Mapping[str, Any] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    _indexes: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def save(self, folder: StrPath) -> None:
        """Write every table as Parquet, most also as CSV, and `provenance.json`."""
        provenance = {
            "versions": self.versions,
            "settings": self.settings,
            "stop_words": "authors" if self.authors_stop_words else "project",
            "editions": {name: asdict(edition) for name, edition in self.editions.items()},
        }
        with atomic_path(folder) as new:
            write_versioned(new / "provenance.json", "provenance", PROVENANCE_VERSION, provenance)
            for name, table in self.tables.items():
                write_frame(new / f"{_declared(name)}.parquet", table)
                if name != "reproduction" and not name.endswith("examples"):
                    write_csv(new / f"{name}.csv", table, "%.10g")

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        """Read what `save` wrote."""
        about = read_versioned(Path(folder, "provenance.json"), "provenance", PROVENANCE_VERSION)
        editions = {name: options_from(Edition, each) for name, each in about["editions"].items()}
        tables = {path.stem: read_frame(path) for path in Path(folder).glob("*.parquet")}
        authors = about["stop_words"] == "authors"
        return cls(editions, tables, authors, about["settings"], about["versions"])

    def rows(self, table: str, **equal: Any) -> list[Row]:
        """A table's rows that have the given values. An unknown table or column is a KeyError."""
        if (frame := self.tables.get(_declared(table))) is None:
            return []
        key = (table, *equal)
        if key not in self._indexes or self._indexes[key][0] is not frame:
            index: dict[tuple[Any, ...], list[Any]] = {}
            for row in frame.to_dict("records"):
                index.setdefault(tuple(row[column] for column in equal), []).append(row)
            self._indexes[key] = frame, index
        return list(self._indexes[key][1].get(tuple(equal.values()), ()))

    def row(self, table: str, **equal: Any) -> Row | None:
        """The first of `rows`, or None."""
        return next(iter(self.rows(table, **equal)), None)

    def one(self, table: str, **equal: Any) -> Row:
        """The first of `rows`, which must exist."""
        return self.rows(table, **equal)[0]

    def frame(self, table: str, **equal: Any) -> pd.DataFrame:
        """`rows` as a DataFrame."""
        return pd.DataFrame(self.rows(table, **equal))

    def audited(self, row: Row, metric: str) -> Row:
        """Another metric of the audit of `row`'s dataset, system and protocol."""
        which = {key: row[key] for key in ("dataset", "system", "protocol")}
        return self.one("audit", **which, metric=metric)

    def failure(self, row: Row) -> str:
        """Why `row`'s system is flagged, if it is: it has collapsed, or failed to learn."""
        system = self.row("systems", dataset=row["dataset"], system=row["system"])
        return system["failure"] if system else ""

    def sound_rows(self, table: str, **equal: Any) -> list[Row]:
        """`rows` without those of flagged systems, which are no evidence for a claim."""
        return [row for row in self.rows(table, **equal) if not self.failure(row)]

    def test_accuracies(self, system: str, protocol: str = "") -> dict[str, Row]:
        """One classifier's row of test accuracy, for each dataset where it is not withheld."""
        rows = self.rows("accuracy", system=system, protocol=protocol, split="test", subset="all")
        return {row["dataset"]: row for row in rows if pd.notna(row["value"])}

    def drawn_pairs(self, dataset: str) -> dict[str, pd.DataFrame]:
        """The first three of each system's randomly drawn pairs."""
        pairs = self.frame("pair_examples", dataset=dataset)
        by_system = pairs.groupby("system", sort=False) if len(pairs) else ()
        return {str(name): own.head(3) for name, own in by_system}

    def withheld(self, dataset: str) -> str:
        """A sentence on why a dataset's accuracies are withheld, if they are."""
        reason = (self.row("health", dataset=dataset) or {}).get("withheld")
        return f"Accuracy on {self.label(dataset)} is withheld: {reason}." if reason else ""

    @property
    def datasets(self) -> list[str]:
        """The datasets that are available."""
        return [name for name, edition in self.editions.items() if edition.available]

    def title(self, dataset: str) -> str:
        """A dataset's name for readers. One that is not in the run is the paper's."""
        return self.editions[dataset].title if dataset in self.editions else dataset.capitalize()

    def label(self, dataset: str, edition: str = "") -> str:
        """The title with the edition, by default the run's, to stand beside any number."""
        title, edition = self.title(dataset), edition or self.editions[dataset].edition
        return title if f"({edition})" in title else f"{title} ({edition})"

    def classes(self, dataset: str) -> list[str]:
        """A dataset's classes in order."""
        return list(dict.fromkeys(row["class"] for row in self.rows("histogram", dataset=dataset)))

    def has_published_values(self, dataset: str) -> bool:
        """False for a user's or a synthetic dataset, even if it has the name of the paper's."""
        return self.editions[dataset].kind not in ("user", "synthetic")

    def is_in_the_paper(self, dataset: str) -> bool:
        """Whether it is an edition of one of the paper's eight datasets."""
        size = published_value(dataset, "", "train_size")
        return size is not None and self.has_published_values(dataset)

    @property
    def is_a_users(self) -> bool:
        """Whether all of the run's data comes from a user's files."""
        return {edition.kind for edition in self.editions.values()} == {"user"}

    @property
    def is_about_the_paper(self) -> bool:
        """Whether the run has any of the paper's datasets. If not, it passes no verdict."""
        return any(map(self.is_in_the_paper, self.editions))


def _declared(table: str) -> str:
    if table not in TABLES:
        raise KeyError(f"{table!r} is not a result table. They are {', '.join(TABLES)}.")
    return table
