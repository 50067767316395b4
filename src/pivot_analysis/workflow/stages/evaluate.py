"""The workflow's evaluation of one dataset: its leaderboard, and the scores of rated outputs."""

from dataclasses import replace

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.pairs import load_pairs
from pivot_analysis.datasets.records import load_system_info
from pivot_analysis.evaluation.files import load_resources
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.result import DatasetEvaluation
from pivot_analysis.evaluation.run import SourceSample, run_evaluation
from pivot_analysis.evaluation.scorers.hub import find_model
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.inputs.pairs import held_out_sources
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame
from pivot_analysis.workflow.evaluation import ModelRecord, Section, rated_options
from pivot_analysis.workflow.job import announce


def evaluate_dataset(
    corpus_folder: StrPath,
    pairs_path: StrPath,
    systems_path: StrPath,
    ratings_path: StrPath | None,
    model_record: StrPath | None,
    section: Section,
    asked: ScorerOptions,
    folder: StrPath,
) -> None:
    """Write a `DatasetEvaluation`, and `rated.parquet` for the agreement stage."""
    corpus, infos = Corpus.load(corpus_folder), load_system_info(systems_path)
    systems, record = load_pairs(pairs_path, infos), ModelRecord.load(model_record)
    ratings = read_frame(ratings_path) if ratings_path else pd.DataFrame()
    options, fit, warnings = record.available(asked), section["fit"], []
    if options != asked:
        fit, warnings = (
            None,
            [record.missing[m] for m in asked.models.values() if m in record.missing],
        )
        warnings.append(
            "The scorers that were asked for are unavailable. These are the local ones."
        )
    resources = load_resources(options, fit=fit, scores=section["scores"])
    scorers = Scorers.fit(corpus, held_out_sources(systems), options, resources, print)
    sample = section["sources"] and SourceSample(section["sources"], ratings.get("source", ()))
    human = [name for name, info in infos.items() if info.kind == "human"]
    result = run_evaluation(corpus, systems, scorers, human=human, sample=sample, warnings=warnings)
    own = tuple(f"{name}:" for name, info in infos.items() if info.kind == "user")
    for warning in result.warnings:
        (announce if warning.startswith(own) else print)(f"Warning: {warning}")

    rated, recipes = [], {}
    if len(ratings):
        shared = scorers.models.score(ratings)
        models = {name: resources.models.get(name) or find_model(name) for name in record.found}
        for each in (each for each in rated_options(asked) if record.available(each) == each):
            panel = Scorers(scorers.models, each, replace(resources, models=models), print)
            rated.append(panel.score_pairs(ratings, None, shared).assign(scorers=each.scorers))
            recipes[each.scorers] = panel.recipe
    evaluation = DatasetEvaluation(
        result,
        **{key: getattr(corpus.info, key) for key in ("dataset", "edition", "kind", "offensive")},
        sampled=len(result.sentences) < sum(len(system.pairs) for system in systems),
        corpus=scorers.models.digest,
        expects_ratings=bool(ratings_path),
        rated_recipes=recipes,
    )
    with atomic_path(folder) as partial:
        evaluation.save(partial)
        write_frame(partial / "rated.parquet", pd.concat(rated) if rated else pd.DataFrame())
