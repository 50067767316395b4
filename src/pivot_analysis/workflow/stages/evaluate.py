"""The workflow's evaluation of one dataset: its leaderboard, and the scores of rated outputs."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.datasets.records import read_systems
from pivot_analysis.evaluation import plan
from pivot_analysis.evaluation.evaluator import choose_fit, evaluate_pairs, score_pairs
from pivot_analysis.evaluation.example import score_example
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.evaluation.settings import Settings
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame


def sample_sources(
    pairs: pd.DataFrame, size: int | None, first: Collection[str], seed: int
) -> pd.DataFrame:
    """Each system's pairs for at most `size` sources, in order.

    Sources are ranked by a seeded hash, so systems with one test set get one sample. Those among
    `first` lead, since they are scored anyway.
    """
    if size is None:
        return pairs
    leading = set(normalize(first))
    ranks = [
        f"{text not in leading:d}{hashlib.sha256(f'{seed} {text}'.encode()).hexdigest()}"
        for text in normalize(pairs["source"])
    ]
    place = pd.Series(pd.factorize(pd.Series(ranks), sort=True)[0], pairs.index)
    return pairs[place.groupby(pairs["system"]).rank(method="dense") <= size]


def _usable(settings: Settings, missing: Mapping[str, str]) -> bool:
    return not set(settings.models.values()) & set(missing)


def evaluate_dataset(
    corpus_folder: StrPath,
    pairs_path: StrPath,
    systems_path: StrPath,
    ratings_paths: Collection[StrPath],
    model_records: Collection[StrPath],
    section: Mapping[str, Any],
    asked: Settings,
    folder: StrPath,
) -> None:
    """Write the tables of an `Evaluation`, `rated`, `example` and `summary.json`."""
    corpus, pairs = Corpus.load(corpus_folder), read_frame(pairs_path)
    kinds = pairs["system"].map({n: s["kind"] for n, s in read_systems(systems_path).items()})
    ratings = next(map(read_frame, ratings_paths), pd.DataFrame())
    missing, settings, warnings = plan.missing_models(model_records), asked, []
    if not _usable(asked, missing):
        settings = plan.as_shipped(asked, "local")
        warnings = [missing[name] for name in asked.models.values() if name in missing]
        warnings.append(
            "The scorers that were asked for are not measured. These are the local ones."
        )
    # With the whole test set held out, adding our own runs changes no other system's scores.
    held_out = [*pairs["source"].unique(), *corpus.decode(corpus.test.sentences)]
    models = CorpusModels.fit(corpus, pd.Series(held_out), settings)
    scorers = Scorers(models, settings, print)
    shown = sample_sources(pairs, section["sources"], ratings.get("source", ()), settings.seed)
    evaluation = evaluate_pairs(
        scorers,
        choose_fit(scorers, section["fit"] if settings is asked else None),
        shown[["system", "id", "source", "output", "target"]],
        pairs[(kinds == "human").to_numpy()],
        section["scores"] or None,
        warnings,
    )
    rated, recipes = [], {}
    for name in plan.rated_sets(section) if len(ratings) else ():
        if _usable(each := plan.with_set(asked, name), missing):
            panel = scorers if each == settings else Scorers(models, each, print)
            rated.append(score_pairs(panel, None, ratings).assign(scorers=name))
            recipes[name] = panel.recipe
    tables = {
        "leaderboard": evaluation.systems.reset_index(),
        **{n: getattr(evaluation, n) for n in ("intervals", "comparisons", "sentences")},
        "pivot_roles": evaluation.pivot_roles,
        "rated": pd.concat(rated, ignore_index=True) if rated else pd.DataFrame(),
        "example": score_example(settings),
    }
    summary = {
        **{key: getattr(corpus.info, key) for key in ("dataset", "edition", "kind", "offensive")},
        **{key: getattr(evaluation, key) for key in ("scorers", "own_scores", "warnings")},
        "signature": evaluation.signature,
        "sampled": len(shown) < len(pairs),
        "corpus": models.digest,
        "expects_ratings": bool(ratings_paths),
        "rated_recipes": recipes,
    }
    labels = {key: summary[key] for key in ("dataset", "edition")}
    with atomic_path(folder) as partial:
        for name, table in tables.items():
            write_frame(partial / f"{name}.parquet", table)
            if name not in ("rated", "example"):
                write_csv(partial / f"{name}.csv", table.assign(**labels), "%.6g")
        plan.write_summary(partial, summary)
