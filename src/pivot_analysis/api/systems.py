"""What transfer systems changed in their inputs, and whether they differ."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.api.method import Method, StopWords, choose_method
from pivot_analysis.audit import checks
from pivot_analysis.audit.auditor import Auditor
from pivot_analysis.audit.edits import Pairs, changed_words, substitutions
from pivot_analysis.audit.summary import COMPARED, SystemAudit, audit_pairs, compare_edits, ratios
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import load_corpus
from pivot_analysis.inputs.systems import LoadedSystem, load_system
from pivot_analysis.messages import listing, plural
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.signature import words_digest
from pivot_analysis.stats import MISSING, holm, ratio_interval
from pivot_analysis.storage import StrPath, plain

FORMAT_VERSION = 1
TESTED = ("copy_rate", *COMPARED)
COMPARISON_COLUMNS = ["a", "b", "metric", "pairs", "difference", "low", "high", "p"]


@dataclass(frozen=True)
class _System:
    loaded: LoadedSystem
    pairs: Pairs
    audit: SystemAudit


@dataclass(frozen=True, repr=False)
class Audit:
    """The result of `audit_systems`. Shares run from 0 to 1."""

    systems: pd.DataFrame
    """Indexed by system, with a column for each statistic."""
    intervals: pd.DataFrame
    """`system`, `metric`, `value`, `low`, `high`, and `p_chance` from the test against chance."""
    comparisons: pd.DataFrame
    """`a` minus `b` on the sources that both have. `p_holm` corrects for the pairs of systems."""
    substitutions: pd.DataFrame
    pivots: pd.DataFrame
    classes: list[str]
    warnings: list[str]
    signature: str
    _systems: dict[str, _System] = field(compare=False)

    def __repr__(self) -> str:
        return f"<Audit of {listing(self.systems.index)}: {len(self.warnings)} warnings>"

    def pairs(self) -> pd.DataFrame:
        """Every pair in input order, as written, with its edits."""
        frames = []
        for system in self._systems.values():
            given = system.loaded.pairs[["system", "id", "source", "output", "target"]]
            parts = [given.astype("string"), system.audit.edits, changed_words(system.pairs)]
            frames.append(pd.concat(parts, axis=1))
        return pd.concat(frames, ignore_index=True).rename(columns={"distance": "masked_distance"})

    def to_dict(self) -> dict[str, Any]:
        """What `pivots audit --json` prints."""
        systems: dict[Any, Any] = self.systems.to_dict("index")
        for name, values in systems.items():
            own = self.intervals[self.intervals["system"] == name].set_index("metric")
            swaps = self.substitutions[self.substitutions["system"] == name]
            values["intervals"] = dict(zip(own.index, own[["low", "high"]].to_numpy(), strict=True))
            values["p_chance"] = own["p_chance"].dropna().to_dict()
            values["substitutions"] = swaps.drop(columns="system").to_dict("records")
        summary = {
            "format": "pivot-analysis/audit",
            "version": FORMAT_VERSION,
            "classes": self.classes,
            "systems": systems,
            "comparisons": self.comparisons.to_dict("records"),
            "warnings": self.warnings,
            "signature": self.signature,
        }
        return plain(summary)

    def save(self, folder: StrPath) -> list[str]:
        """Write the report and the tables. Returns the files' names."""
        from pivot_analysis.report.audit_files import write_audit

        return write_audit(folder, self)


def audit_systems(
    train: StrPath | pd.DataFrame | Mapping[str, Any] | Sequence[StrPath] | None,
    systems: Mapping[str, Any],
    *,
    sources: Any = None,
    target: str | None = None,
    labels: Mapping[str, str] | None = None,
    lexicon: StrPath | None = None,
    p0: float | None = None,
    f0: int | None = None,
    stop_words: StopWords = None,
    tokenizer: str | None = None,
    protocol: str = "paper",
    balance: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    text_column: str | None = None,
    label_column: str | None = None,
    split_column: str | None = None,
    classes: Sequence[str] | None = None,
    source_column: str | None = None,
    output_column: str | None = None,
    target_column: str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> Audit:
    """Audit each system's pairs against the pivots of the labelled data `train`.

    A system is a file, a DataFrame or a mapping of columns, or a list of outputs that matches
    `sources`. The options are those of `pivots audit`. With a saved `lexicon`, `train` may be None,
    at the cost of the chance levels.
    """
    tell = progress or (lambda _: None)
    if not isinstance(systems, Mapping) or not systems:
        raise InputError("Give at least one system, as {name: its pairs}.")
    stored = None if lexicon is None else Lexicon.load(lexicon)
    if stored and (p0, f0, stop_words) != (None, None, None):
        raise InputError("A saved lexicon has its own p0, f0 and stop words. Leave those out.")
    tokenizer = tokenizer or (stored.tokenizer if stored else None)
    method = choose_method(protocol, tokenizer, balance, stop_words, settings)
    warnings = list(method.warnings)
    if train is not None:
        read = load_corpus(
            train,
            text_column=text_column,
            label_column=label_column,
            split_column=split_column,
            classes=classes,
            encoding=method.encoding(encoding),
            sheet=sheet,
            tokenizer=method.tokenizer,
            seed=seed,
            hold_out=False,
            progress=lambda rows: tell(f"Read {rows:,} training rows"),
        )
        corpus = read.corpus
        warnings += read.warnings
    elif stored:
        none = Split.empty()
        corpus = Corpus(stored.words(), stored.classes, none, none, none, method.tokenizer)
        warnings.append("Without --train there are no chance levels and no check for leaks.")
    else:
        raise InputError("Give the labelled training data with --train, or a saved --lexicon.")
    loaded = [
        load_system(
            str(name),
            as_column(spec, "output"),
            corpus.classes,
            sources=as_column(sources, "source"),
            target=target,
            labels=labels,
            source_column=source_column,
            output_column=output_column,
            target_column=target_column,
            id_column=id_column,
            encoding=method.encoding(encoding),
        )
        for name, spec in systems.items()
    ]
    tell("Mining pivots")
    if stored:
        warnings += _check_lexicon(stored, corpus)
        auditor = Auditor(corpus, method.protocol, stored, seed)
    else:
        auditor = _mine(corpus, method, loaded, p0, f0, seed)
    if not len(auditor.lexicon.table):
        warnings.append("No word is a pivot, so every pivot share is 0. Lower --p0 and --f0.")
    results, leaked = {}, {}
    for system in loaded:
        tell(f"Auditing {system.name}")
        pairs = auditor.encode(system.pairs)
        results[system.name] = _System(system, pairs, _measure(auditor, pairs))
        leaked[system.name] = checks.in_training_data(corpus, pairs)
        held_out = auditor.pivot_fit is not None and auditor.corpus is not corpus
        own = _system_warnings(auditor, results[system.name], leaked[system.name], held_out)
        warnings += [*system.warnings, *(f"{system.name}: {message}" for message in own)]
    tell("Comparing systems")
    comparisons = _compare(results, seed, warnings)
    intervals = _intervals(results)
    values = intervals.pivot(index="system", columns="metric", values="value")
    table = values.loc[list(results), intervals["metric"].unique()].rename_axis(columns=None)
    table.insert(0, "pairs", [len(each.pairs) for each in results.values()])
    table["empty"] = [int((each.pairs.output.lengths == 0).sum()) for each in results.values()]
    table["sources_in_train"] = pd.Series(leaked) if len(corpus.train) else np.nan
    swaps = [substitutions(each.pairs).assign(system=name) for name, each in results.items()]
    found = auditor.lexicon
    origin = f"file-{words_digest(found.words(), 8)}" if stored else "mined"
    tuned = auditor.pivot_fit is not None and len(auditor.pivot_fit.grid) > 1
    return Audit(
        systems=table,
        intervals=intervals,
        comparisons=comparisons,
        substitutions=pd.concat(swaps, ignore_index=True)[["system", "removed", "added", "count"]],
        pivots=found.table,
        classes=list(corpus.classes),
        warnings=list(dict.fromkeys(warnings)),
        signature=method.signature(found.p0, found.f0, tuned, lexicon=origin, seed=seed),
        _systems=results,
    )


def as_column(spec: Any, column: str) -> Any:
    """A list or Series of texts as a table of one column; files and tables as they are."""
    if spec is None or isinstance(spec, str | os.PathLike | pd.DataFrame | Mapping):
        return spec
    items = list(spec)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return items
    if items and all(isinstance(item, Mapping) for item in items):
        return pd.DataFrame(items)
    if items and all(isinstance(item, tuple) and len(item) in (2, 3) for item in items):
        return pd.DataFrame(items).rename(columns={0: "source", 1: "output", 2: "target"})
    return {column: items}


def require_same_classes(stored: Lexicon, corpus: Corpus) -> None:
    """Refuse a lexicon that was mined for other classes."""
    if set(stored.classes) != set(corpus.classes):
        raise InputError(
            f"The lexicon has the classes {listing(stored.classes)} and the training data has "
            f"{listing(corpus.classes)}. Give the data that the lexicon was mined from."
        )


def _check_lexicon(stored: Lexicon, corpus: Corpus) -> list[str]:
    if stored.tokenizer != corpus.tokenizer:
        raise InputError(f"The lexicon was made with --tokenizer {stored.tokenizer}. Use the same.")
    require_same_classes(stored, corpus)
    if stored.meta.get("ngrams", 1) != 1:
        return ["An audit compares single words, so the lexicon's longer phrases are not counted."]
    return []


def _mine(
    corpus: Corpus,
    method: Method,
    systems: list[LoadedSystem],
    p0: float | None,
    f0: int | None,
    seed: int,
) -> Auditor:
    """Mine without the audited sources, unless they are most of the training data."""
    rest = corpus
    if method.protocol.hold_out_sources:
        rest = corpus.without(pd.concat([system.pairs["source"] for system in systems]))
        n_classes = len(corpus.classes)
        before, after = (np.bincount(c.train.labels, minlength=n_classes) for c in (corpus, rest))
        if not len(rest.dev) or (after < before / 2).any():
            rest = corpus
    protocol = replace(method.protocol, hold_out_sources=False)
    return Auditor.fit(rest, protocol, p0=p0, f0=f0, stop_words=method.stop_words, seed=seed)


def _measure(auditor: Auditor, pairs: Pairs) -> SystemAudit:
    if len(auditor.corpus.train):
        return audit_pairs(auditor, pairs)
    edits = auditor.measure(pairs)
    estimates = {name: ratio_interval(*r, auditor.seed) for name, r in ratios(edits).items()}
    return SystemAudit(edits, estimates | {f"{name}_chance": MISSING for name in COMPARED}, {})


def _system_warnings(auditor: Auditor, system: _System, seen: int, held_out: bool) -> Iterator[str]:
    pairs, given = system.pairs, system.loaded.pairs["target"].notna().to_numpy()
    yield from checks.pair_warnings(pairs)
    if seen > checks.NOTABLE_SHARE * len(pairs):
        pivots = "were mined without them" if held_out else "may have been mined from them"
        yield (
            f"{seen:,} of {len(pairs):,} sources are in the training data. The pivots {pivots}; "
            "a system trained on that data has seen its test set."
        )
    lexicon = replace(auditor.lexicon, classes=auditor.corpus.classes)
    yield from checks.swapped_targets(pairs, lexicon.matrix(auditor.corpus.words), given)
    if not given.all() and len(auditor.corpus.train):
        yield (
            f"no target class is given for {plural(int((~given).sum()), 'pair')}, so the chance "
            "levels aim at a class other than the source's. Add a target column, or --target."
        )


def _intervals(systems: dict[str, _System]) -> pd.DataFrame:
    rows = []
    for name, system in systems.items():
        tests = {metric: test.p for metric, test in system.audit.against_chance.items()}
        rows += [(name, m, *e, tests.get(m, np.nan)) for m, e in system.audit.estimates.items()]
    return pd.DataFrame(rows, columns=["system", "metric", "value", "low", "high", "p_chance"])


def _keys(system: _System, with_target: bool) -> pd.MultiIndex:
    """What makes two systems' pairs the same task: the source, the target, and which repeat."""
    keys = pd.DataFrame({"source": system.pairs.source.hashes()})
    keys["target"] = system.pairs.target * with_target
    return pd.MultiIndex.from_frame(keys.assign(repeat=keys.groupby(list(keys)).cumcount()))


def _compare(systems: dict[str, _System], seed: int, warnings: list[str]) -> pd.DataFrame:
    rows = []
    for (name_a, a), (name_b, b) in combinations(systems.items(), 2):
        with_target = all(each.loaded.pairs["target"].notna().all() for each in (a, b))
        partners = _keys(b, with_target).get_indexer(_keys(a, with_target))
        shared = np.flatnonzero(partners >= 0)
        if len(shared) < max(len(a.pairs), len(b.pairs)):
            outcome = "Their comparison uses those" if len(shared) else "They are not compared"
            warnings.append(
                f"{name_a} ({len(a.pairs):,} pairs) and {name_b} ({len(b.pairs):,}) share "
                f"{plural(len(shared), 'source')} with the same target. {outcome}."
            )
        if len(shared):
            edits = a.audit.edits.iloc[shared], b.audit.edits.iloc[partners[shared]]
            for metric, test in compare_edits(*edits, seed, TESTED).items():
                rows.append((name_a, name_b, metric, len(shared), *test))
    table = pd.DataFrame(rows, columns=COMPARISON_COLUMNS)
    table["p_holm"] = np.nan
    for _, family in table.dropna(subset="p").groupby("metric"):
        table.loc[family.index, "p_holm"] = holm(family["p"].to_numpy())
    return table
