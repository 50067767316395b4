"""The workflow's audit stage: every system of one dataset, under both protocols."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor, pair_texts
from pivot_analysis.audit.edits import Pairs, changed_words, substitutions
from pivot_analysis.audit.examples import pair_examples
from pivot_analysis.audit.sensitivity import sweep, totals_by_system
from pivot_analysis.audit.summary import SystemAudit, audit_pairs, control_rows
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.datasets.records import read_systems
from pivot_analysis.pivots.method import Miner
from pivot_analysis.pivots.protocol import PROTOCOLS, Protocol
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import StrPath, atomic_path, read_frame, write_frame

# The sweep and the ablation use a seeded sample of this many pairs of each system.
SENSITIVITY_PAIRS = 2000


@dataclass
class _Dataset:
    corpus: Corpus
    pairs: pd.DataFrame
    systems: Mapping[str, Mapping[str, Any]]
    miner: Miner

    @cached_property
    def normalized(self) -> Corpus:
        return self.corpus.retokenize("default")

    @cached_property
    def sources(self) -> list[str]:
        """Every source, and the whole test set, so that adding our own runs moves no pivot."""
        return [*self.pairs["source"].unique(), *self.corpus.decode(self.corpus.test.sentences)]

    def auditor(self, protocol: Protocol) -> Auditor:
        corpus = self.normalized if protocol.normalize else self.corpus
        return Auditor.fit(corpus, protocol, self.sources, **self.miner.options())

    def encode(self, auditor: Auditor, frame: pd.DataFrame) -> Pairs:
        """Raw text is tokenised under any protocol: `great!` against `great !` is no edit."""
        raw = frame["system"].isin([n for n, s in self.systems.items() if not s["tokenized"]])
        if auditor.corpus.tokenizer != "default" and raw.any():
            frame = frame.copy()
            for side in ("source", "output"):
                frame.loc[raw, side] = normalize(frame.loc[raw, side])
        return auditor.encode(frame)

    def sample(self, frame: pd.DataFrame) -> pd.DataFrame:
        return pd.concat(
            rows.iloc[control_rows(len(rows), self.miner.seed, SENSITIVITY_PAIRS)]
            for _, rows in frame.groupby("system", sort=False)
        )


def _summary_rows(audit: SystemAudit) -> Iterator[dict[str, Any]]:
    for metric, estimate in audit.estimates.items():
        test = audit.against_chance.get(metric)
        yield {"metric": metric, **estimate._asdict(), "p_chance": test.p if test else np.nan}


def _ablation(data: _Dataset, frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each protocol as it is, and with one setting at a time taken from the other."""
    for base, other in (("paper", "released"), ("released", "paper")):
        own, theirs = data.miner.protocol(base).settings, data.miner.protocol(other).settings
        changes = [
            {key: value}
            for key, value in theirs.items()
            if value != own[key] and not key.startswith("histogram")
        ]
        for change in [{}, *changes]:
            auditor = data.auditor(data.miner.protocol(base, **change))
            setting, value = next(iter(change.items()), ("", ""))
            pairs, systems = data.encode(auditor, frame), frame["system"].to_numpy()
            for row in totals_by_system(auditor, pairs, systems, (auditor.protocol.mask,)):
                yield {"protocol": base, "setting": setting, "value": str(value), **row}


def _tables(data: _Dataset, settings: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    auditors = {name: data.auditor(data.miner.protocol(name)) for name in PROTOCOLS}
    summary, per_pair, commonest = [], [], []
    for protocol, auditor in auditors.items():
        encoded = data.encode(auditor, data.pairs)
        thresholds = {"p0": auditor.lexicon.p0, "f0": auditor.lexicon.f0}
        for system in data.pairs["system"].unique():
            pairs = encoded.take(np.flatnonzero(data.pairs["system"] == system))
            audit, keys = audit_pairs(auditor, pairs), {"system": system, "protocol": protocol}
            summary += [
                {**keys, **thresholds, "pairs": len(pairs), **row} for row in _summary_rows(audit)
            ]
            target = np.array(auditor.corpus.classes)[pairs.target]
            head = pd.DataFrame({**keys, "row": np.arange(len(pairs)), "target": target})
            parts = [head, pair_texts(pairs), changed_words(pairs), audit.edits]
            per_pair.append(pd.concat(parts, axis=1))
            if protocol == "paper":
                commonest.append(substitutions(pairs).assign(system=system))

    paper, sample = auditors["paper"], data.sample(data.pairs)
    edits = pd.concat(per_pair, ignore_index=True)
    shown = edits[(edits["protocol"] == "paper") & (not data.corpus.meta.get("offensive"))]
    strong = paper.at(settings["examples"]["p0"], settings["examples"]["f0"]).lexicon
    studied = sample[sample["system"].isin([n for n, s in data.systems.items() if s["role"]])]
    return {
        "summary": pd.DataFrame(summary),
        "pairs": edits,
        "substitutions": pd.concat(commonest, ignore_index=True),
        "examples": pair_examples(shown, strong, data.miner.seed),
        "sweep": sweep(
            paper, data.encode(paper, sample), sample["system"].to_numpy(), settings["sweep"]
        ),
        "ablation": pd.DataFrame(_ablation(data, studied) if len(studied) else []),
    }


def audit_dataset(
    corpus: StrPath,
    pairs: StrPath,
    systems: StrPath,
    miner: Miner,
    settings: Mapping[str, Any],
    folder: StrPath,
) -> None:
    """Write the tables `summary`, `pairs`, `substitutions`, `examples`, `sweep` and `ablation`."""
    data = _Dataset(Corpus.load(corpus), read_frame(pairs), read_systems(systems), miner)
    labels = {key: data.corpus.meta[key] for key in ("dataset", "edition")}
    with atomic_path(folder) as partial:
        for name, table in _tables(data, settings).items():
            write_frame(partial / f"{name}.parquet", table)
            if name in ("summary", "pairs"):
                write_csv(partial / f"{name}.csv", table.assign(**labels))
