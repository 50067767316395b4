"""The audit of a model's dev rewrites at every check: does it matter where training stops?"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.summary import totals
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.method import Method
from pivot_analysis.storage import StrPath, read_frame

AUDITED = ("modified", "pivot_share", "masked_distance", "distance_0")


def audit_training(
    corpus: Corpus, method: Method, lexicon: Lexicon, runs: Sequence[StrPath]
) -> pd.DataFrame:
    """A row for each `run` and `step`: its losses, its scores, and the audit with chance levels.

    `runs` are folders of finished runs. Pivots are mined under the `paper` protocol. The dev
    sentences are the ones audited here, so the thresholds are those already in `lexicon`.
    """
    rewrites = {Path(run): read_frame(Path(run) / "dev_outputs.parquet") for run in runs}
    sources = pd.concat([frame["source"] for frame in rewrites.values()]).unique().tolist()
    if method.protocol.audit_thresholds == "dev":
        method = replace(method, p0=lexicon.p0, f0=lexicon.f0)
    auditor = Auditor.fit(corpus.retokenize("default"), method, sources)
    tables = [
        read_frame(folder / "checks.parquet")
        .merge(_audit_steps(auditor, frame), on="step")
        .assign(run=folder.name)
        for folder, frame in rewrites.items()
    ]
    labels = corpus.info.labels
    table = pd.concat(tables, ignore_index=True).assign(**labels)
    table = table.assign(p0=auditor.lexicon.p0, f0=auditor.lexicon.f0)
    return table[list(dict.fromkeys([*labels, "run", *table.columns]))]


def _audit_steps(auditor: Auditor, rewrites: pd.DataFrame) -> pd.DataFrame:
    steps = {step: auditor.encode(frame) for step, frame in rewrites.groupby("step")}
    # Chance depends on the sources alone, and they are the same at every step.
    chance = totals(auditor.measure(auditor.by_chance(next(iter(steps.values())))))
    rows = [{"step": step, **totals(auditor.measure(pairs))} for step, pairs in steps.items()]
    table = pd.DataFrame(rows)[["step", *AUDITED]]
    return table.assign(**{f"{name}_chance": chance[name] for name in AUDITED})
