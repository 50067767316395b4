"""The former name of `EvaluationResult`."""

from pivot_analysis.evaluation.result import EvaluationResult as Evaluation

__all__ = ["Evaluation"]
