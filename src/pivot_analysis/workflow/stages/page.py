"""The `page` stage: report.html, with the verdicts first and then the evidence for them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pivot_analysis.evaluation.result import DatasetEvaluation
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.report.figures.tradeoff import tradeoff_png
from pivot_analysis.report.page import write_page
from pivot_analysis.report.tables import paper_tables
from pivot_analysis.storage import StrPath, read_frame
from pivot_analysis.study.results import Results
from pivot_analysis.study.training import TrainedModels
from pivot_analysis.transfer.results import RUNS, read_summary


def write_report(
    path: StrPath,
    *,
    summary: StrPath,
    figures: Sequence[StrPath],
    pivots: Sequence[StrPath],
    scores: Sequence[StrPath],
    example: Sequence[StrPath],
    agreement: Sequence[StrPath],
    hybrids: Sequence[StrPath],
    training: Sequence[StrPath],
    runs: Sequence[StrPath],
) -> None:
    """Write the page from its rule's inputs. `pivots` has a folder for each available dataset."""
    results = Results.load(summary)
    lexicons = (Lexicon.load(Path(folder, "lexicon.json")) for folder in pivots)
    evaluations = [DatasetEvaluation.load(folder) for folder in scores]
    rated = [file for folder in agreement for file in Path(folder).glob("*.parquet")]
    write_page(
        path,
        "study.html",
        run=results,
        tables=[table.for_readers() for table in paper_tables(results).values()],
        figures=_read_pngs(figures),
        lexicons=dict(zip(results.datasets, lexicons, strict=True)),
        evaluations=[(each, tradeoff_png(each.result)) for each in evaluations],
        example=next(map(read_frame, example), None),
        agreement={file.stem: read_frame(file) for file in rated},
        rejudged={Path(f).name: read_frame(Path(f, "hybrids.parquet")) for f in hybrids},
        training=[load_training(Path(folder), runs) for folder in training],
    )


def load_training(folder: Path, runs: Iterable[StrPath]) -> TrainedModels:
    """A dataset's `training` folder, with those of the summaries in `runs` that belong to it."""
    own = [path for path in map(Path, runs) if path.parents[1] == folder.parent]
    summaries = {RUNS[path.parent.name]: read_summary(path) for path in own}
    checks = read_frame(folder / "training.parquet")
    return TrainedModels(folder.parent.name, summaries, checks, _read_pngs(folder.glob("*.png")))


def _read_pngs(paths: Iterable[StrPath]) -> dict[str, bytes]:
    return {Path(path).stem: Path(path).read_bytes() for path in paths}
