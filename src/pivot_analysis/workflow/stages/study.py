"""The workflow's study of one dataset: intervals, controls, health and comparisons."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.health import Health, check_health, give_away_tokens
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.pivots.method import Method
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame
from pivot_analysis.study import controls
from pivot_analysis.study.accuracy import DEFAULT_THRESHOLDS, UNTUNED, accuracy_table, paired_tests
from pivot_analysis.study.examples import sentence_examples, strong_pivots
from pivot_analysis.study.rankings import compare_rankings, ngram_pivots


def _stored_predictions(path: StrPath) -> dict[str, np.ndarray]:
    table = read_frame(path)
    return {s: table.loc[table["split"] == s, "prediction"].to_numpy() for s in ("dev", "test")}


def _health_table(fit: PivotFit, health: Health) -> pd.DataFrame:
    corpus = fit.corpus
    give_aways = give_away_tokens(corpus, fit.counts.observed, fit.counts.sizes)
    row = {
        "train_size": len(corpus.final_train()),
        "dev_size": len(corpus.dev),
        "test_size": len(corpus.test),
        "test_length": corpus.test.sentences.lengths.mean(),
        "dev_from_train": corpus.info.dev_from_train,
        "classes": ", ".join(corpus.classes),
        "chance": 1 / len(corpus.classes),
        "largest_class_share": np.bincount(corpus.train.labels).max() / len(corpus.train),
        **{f"{split}_duplicates": count for split, count in health.duplicates.items()},
        **health.overlap,
        "conflicting": health.conflicting,
        "give_away_tokens": " ".join(token["word"] for token in give_aways),
        "label_token_stripped": ", ".join(corpus.info.label_token),
    }
    return pd.DataFrame([row])


def _capped(corpus: Corpus, limit: int, seed: int) -> Corpus:
    if len(corpus.train) <= limit:
        return corpus
    rows = np.sort(np.random.default_rng(seed).choice(len(corpus.train), limit, replace=False))
    return replace(corpus, train=corpus.train.take(rows), info=replace(corpus.info, dev_rows=()))


def study_dataset(
    corpus_folder: StrPath,
    pivot_folders: Mapping[str, StrPath],
    baselines: Mapping[str, StrPath],
    weights: StrPath,
    methods: Mapping[str, Method],
    settings: Mapping[str, Any],
    examples: Mapping[str, Any],
    folder: StrPath,
) -> None:
    """Write one table for each part of the study. `baselines` holds their predictions."""
    corpus, seed = Corpus.load(corpus_folder), methods["paper"].seed
    fits = {name: method.fit(corpus) for name, method in methods.items()}
    stored = {("pivot", n): Path(f) / "predictions.parquet" for n, f in pivot_folders.items()}
    stored |= {(model, ""): Path(path) for model, path in baselines.items()}
    predictions = {key: _stored_predictions(path) for key, path in stored.items()}
    untuned = {
        (UNTUNED, name): {s: fit.at(*DEFAULT_THRESHOLDS).predict(s) for s in ("dev", "test")}
        for name, fit in fits.items()
    }
    health, paper = check_health(corpus), fits["paper"]
    strong = paper.at(examples["p0"], examples["f0"])
    tables = {
        "health": _health_table(paper, health),
        "accuracy": accuracy_table(corpus, predictions | untuned, health, seed),
        "tests": paired_tests(corpus, predictions, seed),
        "seeds": controls.across_seeds(methods, fits, settings["seeds"]),
        "shuffled": controls.shuffled_labels(fits),
        "ablation": controls.ablation(methods, fits),
        "leak": controls.label_leak(methods["released"], corpus),
        "rankings": compare_rankings(paper, read_frame(weights)),
        "ngrams": ngram_pivots(
            methods["paper"], _capped(corpus, settings["ngram_sentences"], seed)
        ),
        "strong_pivots": strong_pivots(strong),
        "examples": sentence_examples(strong),
    }
    labels = corpus.info.labels
    with atomic_path(folder) as partial:
        for name, table in tables.items():
            write_frame(partial / f"{name}.parquet", table)
            if name != "examples" and len(table):
                write_csv(partial / f"{name}.csv", table.assign(**labels), "%.10g")
