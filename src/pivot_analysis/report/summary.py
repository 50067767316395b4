"""A run's summary folder, as the tables, figures and page read it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.storage import StrPath, read_frame, read_versioned
from pivot_analysis.study.results import PROVENANCE_VERSION, Results


@dataclass
class Summary(Results):
    """`Results` read back, with the `provenance` of the run."""

    provenance: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: StrPath) -> Summary:
        """Read the folder that the summary stage wrote."""
        about = read_versioned(Path(folder, "provenance.json"), "provenance", PROVENANCE_VERSION)
        tables = {path.stem: read_frame(path) for path in sorted(Path(folder).glob("*.parquet"))}
        return cls(about["editions"], tables, about["stop_words"] == "authors", about)

    @property
    def datasets(self) -> list[str]:
        """The datasets that could be had."""
        return [name for name, record in self.editions.items() if record["available"]]

    def frame(self, table: str, **equal: Any) -> pd.DataFrame:
        """`rows` as a table."""
        return pd.DataFrame(self.rows(table, **equal))

    def title(self, dataset: str) -> str:
        """A dataset's name for readers. One that is not in the run is the paper's."""
        return self.editions.get(dataset, {}).get("title") or dataset.capitalize()

    def label(self, dataset: str) -> str:
        """The name with its edition, to stand beside any number."""
        title, edition = self.title(dataset), self.editions[dataset]["edition"]
        return title if f"({edition})" in title else f"{title} ({edition})"

    def classes(self, dataset: str) -> list[str]:
        """A dataset's classes in order."""
        return list(dict.fromkeys(row["class"] for row in self.rows("histogram", dataset=dataset)))

    def is_the_papers(self, dataset: str) -> bool:
        """Whether published values belong beside the dataset's. A user's may share a name."""
        return self.editions[dataset]["kind"] not in ("user", "synthetic")
