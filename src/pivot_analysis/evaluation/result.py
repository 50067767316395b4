"""The result of an evaluation, and the folder in which the workflow keeps one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from pivot_analysis.evaluation.answer import evaluation_answer
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.options import options_from
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import (
    StrPath,
    plain,
    read_frame,
    read_versioned,
    write_frame,
    write_versioned,
)

COPY, PADDED, RANDOM = "Copy (control)", "Copy + pivots (control)", "Random (control)"
SURVIVORS = ["system", "word", "class", "met", "left", "replaced_by"]
FORMAT_VERSION = 1
_TABLES = ("intervals", "comparisons", "sentences", "pivot_roles", "survivors")
_FACTS = ("scorers", "own_scores", "warnings", "signature")


def ranking_measure(systems: pd.DataFrame) -> str | None:
    """What a leaderboard is ordered by: the fitted score, or else J. Without style, nothing."""
    return next((key for key in ("score", "j") if systems[key].notna().any()), None)


def difficulty_sizes(sentences: pd.DataFrame) -> pd.DataFrame:
    """By system, the pairs behind its success with strong pivots and without them."""
    groups = sentences.reindex(columns=["with_pivots", "without_pivots"]).astype(float)
    return groups.groupby(sentences["system"]).sum(min_count=1).add_suffix("_pairs")


@dataclass(frozen=True, repr=False)
class EvaluationResult:
    """The scores of some systems. Shares and scores run from 0 to 1."""

    systems: pd.DataFrame
    """The leaderboard: indexed by system, best first, and then the rows marked `control`."""
    intervals: pd.DataFrame
    """`system`, `metric`, `value`, `low` and `high`."""
    comparisons: pd.DataFrame
    """`a` minus `b` on the sources that both have."""
    sentences: pd.DataFrame
    """Every pair of the systems in input order, as written, with all its scores."""
    pivot_roles: pd.DataFrame
    """The sources' pivots as `style`, `content` or `unknown`, and what each was `decided_by`."""
    survivors: pd.DataFrame
    """For each system and strong pivot: how often it was `met` and `left`, and its replacements."""
    scorers: dict[str, Any]
    """The scorers' recipes, the judge's accuracy, and what `score` was fitted to."""
    own_scores: list[str]
    warnings: list[str]
    signature: str
    readings: Sequence[Reading] = ()
    """How each input file was read."""
    scored: pd.DataFrame | None = None
    """`sentences` with the controls and all counts, from which a part can be ranked alone."""

    @property
    def answer(self) -> list[str]:
        """Two or three sentences: who is best, at what cost, by which edits, what was withheld."""
        ranking = ranking_measure(self.systems)
        return evaluation_answer(self.systems, self.comparisons, self.sentences, ranking)

    def to_dict(self) -> dict[str, Any]:
        """What `pivots evaluate --json` prints."""
        groups: dict[str, dict[Any, Any]] = {"systems": {}, "controls": {}}
        for name, values in self.systems.to_dict("index").items():
            own = self.intervals[self.intervals["system"] == name].set_index("metric")
            values["intervals"] = own[["low", "high"]].T.to_dict("list")
            left = self.survivors[self.survivors["system"] == name]
            if not values["control"]:
                values["survivors"] = left.drop(columns="system").to_dict("records")
            groups["controls" if values.pop("control") else "systems"][name] = values
        summary = {
            "format": "pivot-analysis/evaluation",
            "version": FORMAT_VERSION,
            "answer": self.answer,
            **groups,
            "comparisons": self.comparisons.to_dict("records"),
            "pivot_roles": self.pivot_roles.to_dict("records"),
            "scorers": self.scorers,
            "readings": [asdict(reading) for reading in self.readings],
            "warnings": self.warnings,
            "signature": self.signature,
        }
        return plain(summary)


@dataclass(frozen=True)
class DatasetEvaluation:
    """The workflow's evaluation of one dataset."""

    result: EvaluationResult
    dataset: str
    edition: str
    kind: str
    offensive: bool
    sampled: bool
    """Whether the systems were scored on a sample of their sources."""

    def save(self, folder: Path) -> None:
        """Write each table as Parquet and as CSV, and the rest as `summary.json`."""
        tables = {name: getattr(self.result, name) for name in _TABLES}
        for name, table in (tables | {"leaderboard": self.result.systems.reset_index()}).items():
            write_frame(folder / f"{name}.parquet", table)
            labelled = table.assign(dataset=self.dataset, edition=self.edition)
            write_csv(folder / f"{name}.csv", labelled, "%.6g")
        summary = vars(self) | {name: getattr(self.result, name) for name in _FACTS}
        del summary["result"]
        write_versioned(folder / "summary.json", "dataset evaluation", FORMAT_VERSION, summary)

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        """Read a folder from `save`."""
        summary = read_versioned(Path(folder, "summary.json"), "dataset evaluation", FORMAT_VERSION)
        tables = {path.stem: read_frame(path) for path in Path(folder).glob("*.parquet")}
        tables.setdefault("survivors", pd.DataFrame(columns=SURVIVORS))  # Release 0.2 has none.
        if "decided_by" not in tables["pivot_roles"]:
            tables["pivot_roles"]["decided_by"] = "rewrites"
        result = EvaluationResult(
            systems=tables["leaderboard"].set_index("system"),
            **{name: tables[name] for name in _TABLES},
            **{name: summary.pop(name) for name in _FACTS},
        )
        return options_from(cls, summary, result=result)
