"""results/report.html: the verdicts first, then everything that they rest on."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from pivot_analysis.evaluation.plan import read_summary
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.report import page
from pivot_analysis.report.evaluation_tables import evaluation_view
from pivot_analysis.report.summary import Summary
from pivot_analysis.report.table_files import to_html
from pivot_analysis.report.tables import paper_tables
from pivot_analysis.report.transfer_section import transfer_section
from pivot_analysis.storage import StrPath, read_frame

LEXICON_ROWS = 20_000  # shared among the datasets, which keeps the page far below 10 MB


class _Views:
    """The helpers of study.html. A column is given as a name or as (name, format)."""

    def __init__(self, summary: Summary, results: Path) -> None:
        self.summary, self.results = summary, results

    def show(
        self, table: str, columns: Mapping[str, Any], caption: str | None = None, **equal: Any
    ) -> Markup:
        """The rows of a result table that have the given values."""
        return self.rows(self.summary.rows(table, **equal), columns, caption)

    def rows(
        self,
        rows: Sequence[Mapping[str, Any]],
        columns: Mapping[str, Any],
        caption: str | None = None,
    ) -> Markup:
        """Rows as a table. A format that ends in `~` adds the row's interval."""
        if not rows:
            return Markup('<p class="muted">This run has no data for this table.</p>')
        specs = {h: (s, "") if isinstance(s, str) else s for h, s in columns.items()}
        cells = [{h: self._cell(row, *spec) for h, spec in specs.items()} for row in rows]
        numeric = [heading for heading, (_, form) in specs.items() if form and form != "badge"]
        return page.table(pd.DataFrame(cells, dtype=object), caption=caption, numeric=numeric)

    def _cell(self, row: Mapping[str, Any], column: str, form: str) -> Any:
        value = row.get(column)
        if value is None or pd.isna(value):
            return None
        if column == "dataset":
            return page.stacked(self.summary.title(value), row.get("edition", ""))
        if form == "badge":
            return page.badge(("not met", "met")[value] if isinstance(value, bool) else value)
        if not form.endswith("~") or pd.isna(row["low"]):
            return format(value, form.rstrip("~")) if form else value
        low, high = (format(row[end], form[:-1]) for end in ("low", "high"))
        return page.stacked(format(value, form[:-1]), f"{low} to {high}")

    def figure(self, name: str, alt: str, caption: str) -> Markup:
        """One of the run's figures."""
        return page.image(self.results / "figures" / f"{name}.png", alt, caption)

    def lexicon(self, dataset: str) -> Markup:
        """A dataset's pivots under the `paper` protocol."""
        found = Lexicon.load(self.results / "pivots" / dataset / "paper" / "lexicon.json")
        limit = min(page.MAX_LEXICON_ROWS, LEXICON_ROWS // len(self.summary.datasets))
        return page.lexicon(found.table, found.classes, limit, page_size=10)

    def colours(self, row: Mapping[str, Any], *sides: tuple[str, str]) -> dict[str, int]:
        """For `highlight`: the pivots that a row of examples marks, by (text, marks) columns."""
        classes = self.summary.classes(row["dataset"])
        return {
            word: classes.index(mark)
            for text, marks in sides
            for word, mark in zip(row[text].split(), row[marks], strict=True)
            if mark
        }

    def seed_spread(self) -> list[dict[str, Any]]:
        """The lowest and highest results over the balancing seeds."""
        groups = self.summary.frame("seeds").groupby(["dataset", "edition", "protocol"], sort=False)
        spread = groups.agg(
            seeds=("seed", "size"),
            lowest=("test_accuracy", "min"),
            highest=("test_accuracy", "max"),
            overlap=("overlap", "min"),
        )
        return spread.reset_index().to_dict("records")  # type: ignore[return-value]


def _evaluation(folder: Path) -> dict[str, Any]:
    about = read_summary(folder)
    names = ("leaderboard", "intervals", "comparisons", "pivot_roles", "example")
    board, intervals, comparisons, roles, example = (
        read_frame(folder / f"{n}.parquet") for n in names
    )
    roles = roles.iloc[:0] if about["offensive"] else roles
    view = evaluation_view(
        board.set_index("system"), intervals, comparisons, roles, about["own_scores"]
    )
    return {"about": about, "view": view, "example": example.to_dict("records")}


def write_report(
    summary_folder: StrPath,
    score_folders: Sequence[StrPath],
    agreement_folders: Sequence[StrPath],
    training_folders: Sequence[StrPath],
    path: StrPath,
) -> None:
    """Write the page. The figures and lexicons are read from beside `summary_folder`."""
    summary = Summary.load(summary_folder)
    for file in (file for folder in agreement_folders for file in Path(folder).glob("*.parquet")):
        summary.tables[f"agreement_{file.stem}"] = read_frame(file)
    kinds = {record["kind"] for record in summary.editions.values()}
    values = summary.frame("reproduction").query("item != 'abstract'")
    page.write_page(
        path,
        "study.html",
        title="Pivot analysis: "
        + ("a synthetic demo" if kinds == {"synthetic"} else "what holds, and why"),
        run=summary,
        views=_Views(summary, Path(summary_folder).parent),
        kinds=kinds,
        values=values.to_dict("records"),
        tables={table.title: to_html(table) for table in paper_tables(summary).values()},
        evaluations=[_evaluation(Path(folder)) for folder in score_folders],
        training=transfer_section(training_folders),
        settings={
            k: json.dumps(v, ensure_ascii=False) for k, v in summary.provenance["settings"].items()
        },
    )
