"""The files of `pivots audit --out`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from markupsafe import Markup

from pivot_analysis.audit.result import AuditResult
from pivot_analysis.messages import show_p
from pivot_analysis.report import page
from pivot_analysis.report.audit_labels import METRICS, show, show_difference
from pivot_analysis.report.out_folder import check_out_folder, staged
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, write_frame, write_json

FILES = (
    "audit.html",
    "audit.json",
    "systems.csv",
    "comparisons.csv",
    "substitutions.csv",
    "edits.csv",
    "edits.parquet",
)
SHOWN_PAIRS = 8
SHOWN_SUBSTITUTIONS = 10


def write_audit(folder: StrPath, audit: AuditResult) -> list[str]:
    """Write `FILES`. Other files in the folder stay, and so do these if anything fails."""
    check_out_folder(folder, FILES)
    pairs = audit.pairs()
    with staged(folder) as stage:
        write_json(stage / "audit.json", audit.to_dict())
        write_csv(stage / "systems.csv", audit.intervals, "%.6g")
        write_csv(stage / "comparisons.csv", audit.comparisons, "%.6g")
        write_csv(stage / "substitutions.csv", audit.substitutions)
        write_csv(stage / "edits.csv", pairs)
        write_frame(stage / "edits.parquet", pairs)
        _write_report(stage / "audit.html", audit)
    return list(FILES)


def _write_report(path: Path, audit: AuditResult) -> None:
    details = {}
    for name in audit.systems.index:
        swaps = audit.substitutions[audit.substitutions["system"] == name].drop(columns="system")
        details[name] = {
            "pairs": audit.sample(name, SHOWN_PAIRS).to_dict("records"),
            "substitutions": swaps.head(SHOWN_SUBSTITUTIONS).rename(columns=str.capitalize),
        }
    distances = audit.systems.filter(regex=r"^distance_(\d|over_\d)$")
    distances.columns = distances.columns.str.removeprefix("distance_").str.replace("_", " ")
    page.write_page(
        path,
        "audit.html",
        title=f"Audit of {', '.join(details) if len(details) < 4 else f'{len(details)} systems'}",
        audit=audit,
        summary=_summary(audit),
        comparisons=_comparisons(audit),
        distances=page.table(
            distances.rename_axis("System").reset_index(),
            formats=dict.fromkeys(distances.columns, ".0%"),
        ),
        details=details,
        colours=page.pivot_classes(audit.pivots, audit.classes),
    )


def _interval(form: Callable[[str, float], str], metric: str, low: float, high: float) -> str:
    return "" if np.isnan(low) else f"{form(metric, low)} to {form(metric, high)}"


def _table(rows: list[dict[str, object]]) -> Markup:
    # As objects: pandas would turn a column of `Markup` into plain strings, which get escaped.
    return page.table(pd.DataFrame(rows, dtype=object), numeric=["Pairs", *METRICS.values()])


def _summary(audit: AuditResult) -> Markup:
    bounds, rows = audit.intervals.set_index(["system", "metric"]), []
    for name, values in audit.systems.to_dict("index").items():
        row = {"System": name, "Pairs": values["pairs"]}
        for metric, label in METRICS.items():
            low, high = bounds.loc[(name, metric), ["low", "high"]]
            chance = values.get(f"{metric}_chance", np.nan)
            row[label] = page.stacked(
                show(metric, values[metric]),
                _interval(show, metric, low, high),
                "" if np.isnan(chance) else f"chance {show(metric, chance)}",
            )
        rows.append(row)
    return _table(rows)


def _comparisons(audit: AuditResult) -> Markup | None:
    rows = []
    for (a, b), tests in audit.comparisons.groupby(["a", "b"], sort=False):
        row = {"Difference": f"{a} − {b}", "Pairs": int(tests["pairs"].iloc[0])}
        for test in tests.to_dict("records"):
            metric = test["metric"]
            value = show_difference(metric, test["difference"])
            row[METRICS[metric]] = page.stacked(
                Markup("<b>{}</b>").format(value) if test["p_holm"] < 0.05 else value,
                _interval(show_difference, metric, test["low"], test["high"]),
                show_p(test["p_holm"]),
            )
        rows.append(row)
    return _table(rows) if rows else None
