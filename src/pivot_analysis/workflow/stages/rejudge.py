"""The `rejudge` stage: one dataset's hybrids under its pretrained style classifier."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from pivot_analysis.datasets.records import load_system_info
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.result import DatasetEvaluation
from pivot_analysis.evaluation.scorers.hub import find_model
from pivot_analysis.evaluation.scorers.own_judge import OwnJudge
from pivot_analysis.evaluation.scorers.pretrained import PretrainedClassifier
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, write_frame
from pivot_analysis.study.structure import rejudged_hybrids
from pivot_analysis.workflow.evaluation import ModelRecord


def rejudge(
    folder: StrPath,
    options: ScorerOptions,
    sizes: Mapping[str, int],
    *,
    audit: StrPath,
    scores: StrPath,
    systems: StrPath,
    models: StrPath,
) -> None:
    """Write `hybrids.parquet` and `.csv`, which are empty if the classifier is unavailable.

    The pairs are drawn from those that were evaluated, whose two sides are in the score cache.
    """
    name, table = options.models["style_model"], pd.DataFrame()
    if name in ModelRecord.load(models).found:
        evaluation, lexicon = (
            DatasetEvaluation.load(scores),
            Lexicon.load(Path(audit, "lexicon.json")),
        )
        network = PretrainedClassifier(find_model(name), options)
        judge = OwnJudge(network, lexicon.classes, options.style_labels).of_tokens
        infos = load_system_info(systems)
        limits = {system: sizes.get(info.kind, sizes["other"]) for system, info in infos.items()}
        table = rejudged_hybrids(evaluation.result.sentences, limits, lexicon, judge, options.seed)
        table = table.assign(dataset=evaluation.dataset, edition=evaluation.edition, judge=name)
    with atomic_path(folder) as partial:
        write_frame(partial / "hybrids.parquet", table)
        write_csv(partial / "hybrids.csv", table, "%.6g")
