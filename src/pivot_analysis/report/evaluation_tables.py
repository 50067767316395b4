"""An evaluation's tables for a page. The command's report and the workflow's both show them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from pivot_analysis.messages import show_p
from pivot_analysis.report import page
from pivot_analysis.report.evaluation_labels import MAIN, METRICS, show
from pivot_analysis.report.figures.tradeoff import tradeoff_png

SHOWN_PIVOTS = 30
_CONTENT = (
    *("sim_vectors", "sim_vectors_corpus_mask", "sim_vectors_outside_mask"),
    *("retention_names", "retention_numbers", "retention_topic_words", "success_by_content"),
)
_OTHERS = ("intensity", "sim_encoder", "chrf", "bleu", "pp_corpus", "g", "j")


def _metrics(
    systems: pd.DataFrame, intervals: pd.DataFrame, metrics: Sequence[str]
) -> pd.DataFrame:
    bounds = intervals.set_index(["system", "metric"])[["low", "high"]].dropna().T.to_dict("list")
    table = pd.DataFrame({"System": systems.index})
    for metric in (m for m in metrics if m in systems and systems[m].notna().any()):
        table[METRICS.get(metric, metric)] = pd.Series(
            [
                page.stacked(
                    show(metric, value),
                    "–".join(
                        show(metric, end).rstrip("%") for end in bounds.get((name, metric), ())
                    ),
                )
                for name, value in systems[metric].items()
            ],
            dtype=object,
        )
    return table


def _against_the_best(systems: pd.DataFrame, comparisons: pd.DataFrame) -> pd.Series:
    best = comparisons[(comparisons["metric"] == "score") & (comparisons["a"] == systems.index[0])]
    cells = {
        row["b"]: page.stacked(
            f"{-row['difference']:+.3f}",
            f"{-row['high']:+.3f} to {-row['low']:+.3f}",
            show_p(row["p_holm"]),
        )
        for row in best.to_dict("records")
    }
    others = [cells.get(name, "other sources") for name in systems.index[1:]]
    return pd.Series(["", *others], dtype=object)


def evaluation_view(
    systems: pd.DataFrame,
    intervals: pd.DataFrame,
    comparisons: pd.DataFrame,
    roles: pd.DataFrame,
    own_scores: Sequence[str],
) -> dict[str, Any]:
    """What the macro `evaluation` in evaluation_parts.html shows."""

    def shown(table: pd.DataFrame) -> Markup:
        return page.table(table, numeric=list(table.columns[1:]))

    board = _metrics(systems, intervals, [*MAIN, *own_scores])
    board.insert(1, "Pairs", systems["pairs"].to_numpy(), allow_duplicates=True)
    board.insert(
        3, "Behind the first", _against_the_best(systems, comparisons), allow_duplicates=True
    )
    return {
        "leaderboard": shown(board),
        "content": shown(_metrics(systems, intervals, _CONTENT)),
        "others": shown(_metrics(systems, intervals, _OTHERS)),
        "tradeoff": page.image(
            tradeoff_png(systems, intervals), "Style accuracy against similarity"
        ),
        "roles": {
            role: {"count": len(rows), "words": list(rows["word"].head(SHOWN_PIVOTS))}
            for role, rows in roles.sort_values("role", ascending=False, kind="stable").groupby(
                "role", sort=False
            )
        },
    }
