"""The workflow's audits of one dataset: of its systems, under another judge, and over training."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor, audited_form
from pivot_analysis.audit.cleaning import cleaned
from pivot_analysis.audit.difficulty import difficulty_columns
from pivot_analysis.audit.edits import Pairs, changed_words
from pivot_analysis.audit.examples import pair_examples
from pivot_analysis.audit.measures import DIFFICULTY
from pivot_analysis.audit.result import AuditResult
from pivot_analysis.audit.run import run_audit
from pivot_analysis.audit.sensitivity import ablation, sampled
from pivot_analysis.audit.structure.hybrids import Classify, judge_hybrids, successes
from pivot_analysis.audit.structure.run import StructureAudit, StructureOptions
from pivot_analysis.audit.structure.sample import sample_rows
from pivot_analysis.audit.summary import Measured, estimate_rows, totals
from pivot_analysis.corpus.corpus import Corpus, Split
from pivot_analysis.inputs.pairs import System, held_out_sources
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.method import Method
from pivot_analysis.pivots.protocol import CHOICES

_SAMPLES = [
    *("judged_pairs", "successes", "sampled_pairs", "parsed_pairs"),
    *("with_pivots_pairs", "without_pivots_pairs", "masked_distance_beats_chance"),
]
_WITH_CHANCE = ("modified", "pivot_share", "masked_distance", "distance_0")


def audit_tables(
    corpus: Corpus,
    systems: Sequence[System],
    studied: Collection[str],
    methods: Mapping[str, Method],
    settings: Mapping[str, Any],
    structure: StructureOptions,
) -> tuple[dict[str, pd.DataFrame], Auditor]:
    """Every table of the audit stage by name, and the pivots under `paper`.

    The ablation covers the `studied` systems. Structure is measured under `paper` alone.
    """
    normalized, seed = corpus.retokenize("default"), methods["paper"].seed
    systems = [cleaned(system) for system in systems]
    sources = held_out_sources(systems)

    def corpus_for(method: Method) -> Corpus:
        return normalized if method.protocol.normalize else corpus

    def fit(method: Method) -> Auditor:
        return Auditor.fit(audited_form(corpus_for(method), method.protocol), method, sources)

    parts: dict[str, dict[str, Any]] = {
        "paper": {"grid": settings["sweep"], "masks": CHOICES["mask"], "structure": structure},
        "released": {"grid": {"p0": (), "f0": ()}, "structure": None},
    }
    results = {n: run_audit(corpus_for(m), systems, m, **parts[n]) for n, m in methods.items()}
    paper = results["paper"]
    chosen = [sampled(s, paper.audits[s.name].pairs) for s in systems if s.name in studied]
    pairs = pd.concat([_pairs(*item) for item in results.items()], ignore_index=True)
    shown = pairs[(pairs["protocol"] == "paper") & (not corpus.info.offensive)]
    strong = paper.auditor.at(settings["examples"]["p0"], settings["examples"]["f0"]).lexicon
    comparisons = [result.comparisons.assign(protocol=name) for name, result in results.items()]
    about = {"parser": paper.parser or "", "judge_accuracy": paper.judge_accuracy}
    tables = {
        "summary": pd.concat([_summary(*item) for item in results.items()], ignore_index=True),
        "pairs": pairs,
        "comparisons": pd.concat(comparisons, ignore_index=True),
        "warnings": pd.DataFrame({"warning": paper.warnings}, dtype=str),
        "substitutions": paper.substitutions[["removed", "added", "count", "system"]],
        "survivors": paper.survivors,
        "examples": pair_examples(shown, strong, seed),
        "sweep": paper.sweep,
        "ablation": pd.DataFrame(ablation(methods, chosen, fit) if chosen else []),
        "structure": paper.systems[_SAMPLES].reset_index().assign(**about),
        "kind_examples": pd.DataFrame() if corpus.info.offensive else paper.examples(),
    }
    return tables, paper.auditor


def _summary(protocol: str, result: AuditResult) -> pd.DataFrame:
    table, lexicon = result.intervals, result.auditor.lexicon
    pairs = table["system"].map(result.systems["pairs"])
    head = table[["system"]].assign(protocol=protocol, p0=lexicon.p0, f0=lexicon.f0, pairs=pairs)
    return head.join(table.drop(columns="system"))


def _pairs(protocol: str, result: AuditResult) -> pd.DataFrame:
    frames = []
    for system, audit in result.audits.items():
        pairs, target = audit.pairs, np.array(result.classes)[audit.pairs.target]
        keys = {"system": system, "protocol": protocol, "row": range(len(pairs)), "target": target}
        parts = [pd.DataFrame(keys), pairs.texts(), changed_words(pairs), audit.table]
        if result.samples:  # In the workflow's tables, `kind` is the edition's.
            parts.append(result.kinds(system).rename(columns={"kind": "pair_kind"}))
        frames.append(pd.concat(parts, axis=1))
    return pd.concat(frames)


def rejudged_hybrids(
    pairs: pd.DataFrame,
    sizes: Mapping[str, int],
    lexicon: Lexicon,
    strong: Lexicon,
    judge: Classify,
    seed: int,
) -> pd.DataFrame:
    """A row for each system in `sizes` and each statistic, from a sample of that many `pairs`.

    Success by difficulty needs no further texts judged, so it is of all `pairs`.
    """
    none, rows = Split.empty(), []
    empty, pivots = Corpus(lexicon.words(), lexicon.classes, none, none, none), set(lexicon.words())
    for name, own in pairs[pairs["system"].isin(list(sizes))].groupby("system", sort=False):
        encoded = Pairs.encode(empty, own)
        sample = encoded.take(sample_rows(encoded, sizes[str(name)]))
        found = judge_hybrids(sample, pivots, judge, seed)
        head = {"system": name, "judged_pairs": len(sample), "successes": successes(found).sum()}
        rows += [head | row for row in estimate_rows(found.estimates, found.against_chance)]
        texts = encoded.texts()
        before, after = (judge(list(texts[side])).argmax(axis=1) for side in ("source", "output"))
        columns = difficulty_columns(encoded, strong, before, after == encoded.target)
        found = Measured.of(encoded, columns, DIFFICULTY, seed)
        head |= {"judged_pairs": len(encoded), "successes": successes(found).sum()}
        rows += [head | row for row in estimate_rows(found.estimates, found.against_chance)]
    return pd.DataFrame(rows)


def structure_over_training(audit: StructureAudit, rewrites: pd.DataFrame) -> pd.DataFrame:
    """For each `run` and `step` of the dev `rewrites`, every statistic with its interval."""
    rows = []
    for (run, step), pairs in rewrites.groupby(["run", "step"]):
        found = audit.measure(audit.auditor.encode(pairs))
        values = {
            name + suffix: value
            for name, estimate in found.estimates.items()
            for suffix, value in zip(("", "_low", "_high"), estimate, strict=True)
        }
        rows.append({"run": run, "step": step, **found.sizes, **values})
    return pd.DataFrame(rows)


def audit_training(auditor: Auditor, checks: pd.DataFrame, rewrites: pd.DataFrame) -> pd.DataFrame:
    """Add the audit and its chance levels to `checks`, which has a row for each `run` and `step`.

    `rewrites` holds the dev pairs of each `run` and `step`.
    """
    audits = [_audit_steps(auditor, rows).assign(run=run) for run, rows in rewrites.groupby("run")]
    labels = auditor.corpus.info.labels
    table = checks.merge(pd.concat(audits), on=["run", "step"])
    table = table.assign(**labels, p0=auditor.lexicon.p0, f0=auditor.lexicon.f0)
    return table[list(dict.fromkeys([*labels, "run", *table.columns]))]


def training_auditor(
    corpus: Corpus, method: Method, lexicon: Lexicon, rewrites: pd.DataFrame
) -> Auditor:
    """With the thresholds of the test rewrites' `lexicon`, so that checks compare with them."""
    if method.protocol.audit_thresholds == "dev":
        method = replace(method, p0=lexicon.p0, f0=lexicon.f0)
    if method.protocol.normalize:
        corpus = corpus.retokenize("default")
    return Auditor.fit(corpus, method, rewrites["source"].unique().tolist())


def _audit_steps(auditor: Auditor, rewrites: pd.DataFrame) -> pd.DataFrame:
    steps = {step: auditor.encode(frame) for step, frame in rewrites.groupby("step")}
    # Chance depends on the sources alone, and they are the same at every step.
    chance = totals(auditor.measure(auditor.by_chance(next(iter(steps.values())))))
    rows = [{"step": step, **totals(auditor.measure(pairs))} for step, pairs in steps.items()]
    table = pd.DataFrame(rows).drop(columns="copy_rate")  # which the checks have
    return table.assign(**{f"{name}_chance": chance[name] for name in _WITH_CHANCE})
