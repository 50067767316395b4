"""Scoring one corpus's rated sets with every set of scorers that suits it and can be loaded."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.registry import Registry
from pivot_analysis.evaluation.files import load_resources
from pivot_analysis.evaluation.human.rated_scores import rivals_of_cheats, score_rated
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.resources import Resources
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame, write_versioned
from pivot_analysis.workflow.evaluation import RATED_SCORES, ModelRecord


def score_rated_sets(
    data: StrPath,
    model_record: StrPath,
    asked: Sequence[ScorerOptions],
    registry: Registry,
    folder: StrPath,
) -> None:
    """Write `rated.parquet`, `cheats.parquet` and `scorers.json`."""
    corpus, record, seed = (
        Corpus.load(Path(data, "corpus")),
        ModelRecord.load(model_record),
        asked[0].seed,
    )
    rated, released = (read_frame(Path(data, f"{name}.parquet")) for name in ("rated", "released"))
    rivals = rivals_of_cheats(rated, released, registry.rated_sets, seed)
    judged = pd.concat([rated["source"], rated["reference"], rivals["source"]])
    models = CorpusModels.fit(corpus, judged[judged != ""], Resources(), seed)
    is_sentiment = (rated["task"] == "sentiment").all()
    sets = [
        Scorers(models, options, load_resources(options), print)
        for options in asked
        if record.available(options) == options and (is_sentiment or options.scorers != "sentiment")
    ]
    scored, cheats = score_rated(sets, rated, rivals, seed)
    facts = {
        "recipes": {each.options.scorers: each.recipe for each in sets},
        "corpora": {models.digest: f"{corpus.info.dataset} ({corpus.info.edition})"},
        "warnings": list(record.missing.values()),
    }
    with atomic_path(folder) as partial:
        write_frame(partial / "rated.parquet", scored)
        write_frame(partial / "cheats.parquet", cheats)
        write_versioned(partial / "scorers.json", *RATED_SCORES, facts)
