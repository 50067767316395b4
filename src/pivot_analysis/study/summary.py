"""Every dataset's results in one set of tables, with the correlations, claims and verdicts."""

import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.datasets.records import Edition, StopWords, SystemInfo, load_system_info
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.protocol import PROTOCOLS
from pivot_analysis.pivots.roles import EVIDENCE
from pivot_analysis.storage import StrPath, read_frame
from pivot_analysis.study.claims import claim_cases, claim_table, claim_verdicts
from pivot_analysis.study.controls import baseline_histograms
from pivot_analysis.study.correlation import correlation_points, correlations
from pivot_analysis.study.dataset import sentence_examples
from pivot_analysis.study.findings import finding_tables
from pivot_analysis.study.overview import overview_table
from pivot_analysis.study.reasons import operating_points
from pivot_analysis.study.results import AUDIT_TABLES, PIVOT_TABLES, STUDY_TABLES, Results
from pivot_analysis.study.systems import system_table
from pivot_analysis.study.verdicts import verdict_table
from pivot_analysis.version import __version__

_LIBRARIES = (
    *("snakemake", "numpy", "scipy", "pandas", "pyarrow", "regex", "Levenshtein", "torch"),
    *("transformers", "sacrebleu", "matplotlib", "seaborn", "spacy"),
)
_SWAP_EXAMPLES = 50


def gather_results(
    settings: Mapping[str, Any],
    editions: Sequence[StrPath],
    stop_words: StrPath,
    checks: Sequence[StrPath] = (),
    **analyses: Sequence[StrPath],
) -> Results:
    """Read the stages' files. Each of `analyses` has a path for each of the available `editions`.

    Without `audit`, `systems` and `corpus` among them, the results are about the corpora alone.
    """
    records = {edition.dataset: edition for edition in map(Edition.load, editions)}
    available = [edition for edition in records.values() if edition.available]
    parts = {"checks": [read_frame(path) for path in checks]} if checks else {}
    for i, edition in enumerate(available):
        paths = {key: each[i] for key, each in analyses.items()}
        labels = {"dataset": edition.dataset, "edition": edition.edition, "kind": edition.kind}
        for name, table in (*_corpus_tables(paths, edition), *_system_tables(paths)):
            if len(table):
                parts.setdefault(name, []).append(pd.DataFrame(labels, table.index).join(table))
    tables = {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}
    tables["histogram"] = pd.concat([tables.get("histogram"), baseline_histograms()])
    authors = StopWords.load(stop_words).source == "authors"
    return Results(records, tables, authors, settings, _versions())


def _corpus_tables(
    paths: Mapping[str, StrPath], edition: Edition
) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in STUDY_TABLES:
        yield name, read_frame(Path(paths["study"], f"{name}.parquet"))
    for protocol in PROTOCOLS:
        for name in PIVOT_TABLES:
            table = read_frame(Path(paths[protocol], f"{name}.parquet"))
            yield name, table.assign(protocol=protocol)
    yield "swap", read_frame(paths["swap"])
    if not edition.offensive:
        pairs = read_frame(paths["swap_pairs"])[["source", "output", "target"]]
        drawn = pairs.sample(min(len(pairs), _SWAP_EXAMPLES), random_state=0)
        yield "swap_examples", drawn


def _system_tables(paths: Mapping[str, StrPath]) -> Iterator[tuple[str, pd.DataFrame]]:
    if "audit" not in paths:
        return
    infos = load_system_info(paths["systems"])
    yield from _view_tables(paths, infos.values())
    systems = system_table(infos)
    yield "systems", systems
    for name, file in AUDIT_TABLES.items():
        table = read_frame(Path(paths["audit"], f"{file}.parquet"))
        if len(table) and "system" in table:
            table = table.merge(systems[["system", "system_kind", "role"]], on="system")
        yield name, table


def _view_tables(
    paths: Mapping[str, StrPath], systems: Iterable[SystemInfo]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """What was read, and the audit's lexicon with the sentences that it finds easy and hard."""
    corpus = Corpus.load(paths["corpus"])
    sizes = {
        name: np.bincount(split.labels, minlength=len(corpus.classes))
        for name, split in corpus.splits.items()
    }
    total = sum(sizes.values())
    yield "classes", pd.DataFrame({"class": corpus.classes, **sizes, "sentences": total})
    readings = [*corpus.info.readings, *(line for each in systems for line in each.readings)]
    lines = {"reading": dict.fromkeys(readings), "warning": corpus.info.warnings}
    rows = [(what, text) for what, texts in lines.items() for text in texts]
    yield "readings", pd.DataFrame(rows, columns=["what", "text"])
    lexicon = Lexicon.load(Path(paths["audit"], "lexicon.json"))
    roles = read_frame(Path(paths["study"], "roles.parquet"))
    roles = roles[["word", "role", "style_probability", *EVIDENCE]].drop_duplicates("word")
    yield "lexicon", lexicon.table.merge(roles, "left", "word").fillna({"role": "not estimated"})
    tested = replace(corpus, train=Split.empty(), dev=Split.empty()).retokenize(lexicon.tokenizer)
    yield "lexicon_examples", sentence_examples(tested, lexicon, corpus.info.seed)


def _versions() -> dict[str, str]:
    versions = {"pivot-analysis": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # A conda environment holds only some.
            versions[library] = metadata.version(library)
    return versions


def add_correlations(results: Results) -> None:
    """Add the points of Figure 3 and their correlations."""
    points = correlation_points(results)
    results.tables["points"] = points
    results.tables["correlations"] = correlations(points, results.settings["seed"])


def add_verdicts(results: Results, only: str | None = None) -> None:
    """Add the claims, the findings, and the verdicts on all published values or one dataset's."""
    tables = results.tables
    cases = claim_cases(results)
    tables["claim_cases"] = cases
    tables["claims"] = claim_table(cases)
    tables["findings"], tables["finding_cases"] = finding_tables(results)
    values = verdict_table(results)
    if only:
        values = values[values["dataset"] == only]
    verdicts = pd.concat([values, claim_verdicts(tables["claims"], cases)], ignore_index=True)
    numbers = dict.fromkeys(("published", "measured", "low", "high", "gap", "tolerance"), float)
    tables["reproduction"] = verdicts.astype(numbers | {"reason": object}).fillna({"reason": ""})
    tables["overview"] = overview_table(results)


def add_spreads(results: Results) -> None:
    """Add how the results vary over the runs of CG and CA, and over seeds."""
    tables = results.tables
    tables["operating_points"] = operating_points(results)
    if "seeds" in tables:
        by_seed = tables["seeds"].groupby(["dataset", "edition", "protocol"], sort=False)
        tables["seed_spread"] = by_seed.agg(
            seeds=("seed", "size"),
            lowest=("test_accuracy", "min"),
            highest=("test_accuracy", "max"),
            overlap=("overlap", "min"),
        ).reset_index()
