"""The files of `pivots evaluate --out`."""

from pivot_analysis.evaluation.evaluator import Evaluation
from pivot_analysis.report import page
from pivot_analysis.report.evaluation_tables import evaluation_view
from pivot_analysis.report.figures.style import paper_style, save_figure
from pivot_analysis.report.figures.tradeoff import tradeoff
from pivot_analysis.report.out_folder import check_out_folder, staged
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, write_frame, write_json

FILES = (
    *("evaluation.html", "evaluation.json", "leaderboard.csv", "intervals.csv", "comparisons.csv"),
    *("sentences.csv", "sentences.parquet", "pivot_roles.csv", "tradeoff.png", "tradeoff.pdf"),
)


def write_evaluation(folder: StrPath, evaluation: Evaluation) -> list[str]:
    """Write `FILES`. Other files in the folder stay, and so do these if anything fails."""
    check_out_folder(folder, FILES)
    systems, intervals = evaluation.systems, evaluation.intervals
    with staged(folder) as stage, paper_style():
        write_json(stage / "evaluation.json", evaluation.to_dict())
        write_csv(stage / "leaderboard.csv", systems.reset_index(), "%.6g")
        for name in ("intervals", "comparisons", "sentences", "pivot_roles"):
            write_csv(stage / f"{name}.csv", getattr(evaluation, name), "%.6g")
        write_frame(stage / "sentences.parquet", evaluation.sentences.astype({"id": "string"}))
        save_figure(tradeoff(systems, intervals), stage / "tradeoff.png")
        view = evaluation_view(
            systems,
            intervals,
            evaluation.comparisons,
            evaluation.pivot_roles,
            evaluation.own_scores,
        )
        page.write_page(
            stage / "evaluation.html",
            "evaluation.html",
            title="Evaluation of style transfer",
            view=view,
            about=vars(evaluation),
        )
    return list(FILES)
