"""Scoring Pang's example of actual and operational transfer, for the report."""

from pivot_analysis.evaluation.example import score_example
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.scorers.hub import find_model
from pivot_analysis.storage import StrPath, write_frame
from pivot_analysis.workflow.evaluation import ModelRecord


def example(model_record: StrPath | None, asked: ScorerOptions, path: StrPath) -> None:
    """Write the table of `score_example`."""
    options = ModelRecord.load(model_record).available(asked)
    models = {name: find_model(name) for name in options.models.values()}
    write_frame(path, score_example(options, models))
