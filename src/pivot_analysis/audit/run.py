"""The audit of a set of systems. The command line, the API and the workflow all call this."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor, audited_form
from pivot_analysis.audit.checks import check_pairs, in_training_data
from pivot_analysis.audit.cleaning import cleaned
from pivot_analysis.audit.edits import substitutions
from pivot_analysis.audit.result import AuditResult
from pivot_analysis.audit.sensitivity import SWEEP_GRID, sweep
from pivot_analysis.audit.structure.run import StructureAudit, StructureOptions, SystemStructure
from pivot_analysis.audit.summary import Measured, audit_pairs, estimate_rows
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.inputs.pairs import System, held_out_sources
from pivot_analysis.measures import compare_systems
from pivot_analysis.messages import listing, plural
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.method import Method

_NO_PARSER = StructureOptions()


def run_audit(
    corpus: Corpus,
    systems: Sequence[System],
    method: Method,
    lexicon: Lexicon | None = None,
    *,
    grid: Mapping[str, Any] = SWEEP_GRID,
    masks: tuple[str, ...] = (),
    structure: StructureOptions | None = _NO_PARSER,
    progress: Callable[[str], None] = lambda _: None,
) -> AuditResult:
    """Measure each system against the pivots of `corpus`, or against a saved `lexicon`.

    The sweep covers the thresholds of `grid` under `masks`, or else under the protocol's mask.
    Without `structure`, there are no hybrids, kinds or trees.
    """
    systems = [cleaned(system) for system in systems]
    progress("Mining pivots")
    masks = masks or (method.protocol.mask,)
    corpus = audited_form(corpus, method.protocol)
    if lexicon is None:
        auditor = Auditor.fit(corpus, method, held_out_sources(systems))
    else:
        auditor = Auditor(corpus, method.protocol, lexicon, method.seed)
    warnings, found = list(auditor.warnings), auditor.lexicon
    if corpus.classes and not len(found.table):
        warnings.append("No word is a pivot, so every pivot share is 0. Lower --p0 and --f0.")
    audits, seen, structures = {}, {}, {}
    structure_audit = structure and StructureAudit(auditor, structure, progress)
    has_train = len(corpus.train) > 0
    targeted = with_targets(systems, auditor.corpus, method.seed) if has_train else systems
    for system in targeted:
        progress(f"Auditing {system.name}")
        pairs = auditor.encode(system.pairs, system.tokenized)
        audits[system.name] = audit_pairs(auditor, pairs)
        seen[system.name] = in_training_data(corpus, pairs)
        checks = check_pairs(
            corpus,
            pairs,
            found if corpus.classes else None,
            0 if system.rewrites_test else seen[system.name],
        )
        if structure_audit:
            structures[system.name] = structure_audit.measure(pairs)
            checks += structures[system.name].warnings
        warnings += [*system.warnings, *(f"{system.name}: {warning}" for warning in checks)]
    progress("Comparing systems")
    intervals = _intervals(audits, structures)
    values = intervals.pivot(index="system", columns="metric", values="value")
    table = values.loc[list(audits), intervals["metric"].unique()].rename_axis(columns=None)
    table.insert(0, "pairs", [len(each.pairs) for each in audits.values()])
    table.insert(1, "failed", [int(system.pairs["failed"].sum()) for system in systems])
    table["empty"] = [int((each.pairs.output.lengths == 0).sum()) for each in audits.values()]
    table["sources_in_train"] = pd.Series(seen) if has_train else np.nan
    table["masked_distance_beats_chance"] = [a.distance_beats_chance for a in audits.values()]
    table = table.join(pd.DataFrame([s.sizes for s in structures.values()], list(structures)))
    tasks = pd.concat([system.pairs[["source", "target"]] for system in systems])
    swaps = [substitutions(each.pairs).assign(system=name) for name, each in audits.items()]
    kind_of_pivots = "mined" if corpus.classes else None
    signature = method.signature(
        found,
        tuned=isinstance(auditor.pivots, PivotFit) and len(auditor.pivots.grid) > 1,
        lexicon=f"file-{found.digest()[:8]}" if lexicon and corpus.classes else kind_of_pivots,
        corpus=auditor.corpus,
        tasks=tasks.drop_duplicates(),
        **(structure.signature if structure else {}),
    )
    return AuditResult(
        systems=table,
        intervals=intervals,
        comparisons=_comparisons(audits, structures, method.seed),
        substitutions=pd.concat(swaps, ignore_index=True)[["system", "removed", "added", "count"]],
        sweep=pd.DataFrame() if lexicon else sweep(auditor, targeted, grid, masks),
        pivots=found.table,
        classes=list(corpus.classes),
        warnings=list(dict.fromkeys([*warnings, *_different_tasks(audits)])),
        signature=str(signature),
        auditor=auditor,
        inputs=list(systems),
        audits=audits,
        samples={name: each.sample for name, each in structures.items()},
        parser=structure.parser.name if structure and structure.parser else None,
        judge_accuracy=structure_audit.judge.accuracy
        if structure_audit and structure_audit.judge
        else np.nan,
    )


def _comparisons(
    audits: Mapping[str, Measured], structures: Mapping[str, SystemStructure], seed: int
) -> pd.DataFrame:
    """The paired tests of the edits, followed by those on the samples."""
    hybrids = {name: each.hybrids for name, each in structures.items() if each.hybrids}
    kinds = {name: each.kinds for name, each in structures.items()}
    edits, *others = (
        compare_systems({name: each.terms for name, each in part.items()}, seed)
        for part in (audits, hybrids, kinds)
    )
    edits = edits[edits["metric"] != "sentence_length"]  # It describes the sources.
    return pd.concat([edits, *filter(len, others)], ignore_index=True)


def _different_tasks(audits: Mapping[str, Measured]) -> list[str]:
    """A warning that groups the systems by what they rewrote, unless all rewrote the same."""
    groups: dict[tuple[int, int], list[str]] = {}
    for name, audit in audits.items():
        tasks = audit.pairs.source_keys * (2 * audit.pairs.target.astype(np.uint64) + 3)
        groups.setdefault((len(tasks), int(tasks.sum())), []).append(name)
    described = (f"{listing(names)} ({plural(n, 'pair')})" for (n, _), names in groups.items())
    warning = (
        f"The systems differ in their sources or targets: {'; '.join(described)}. Their values "
        "are not on the same sentences. Each comparison uses the pairs that both systems have."
    )
    return [warning] if len(groups) > 1 else []


def _intervals(
    audits: Mapping[str, Measured], structures: Mapping[str, SystemStructure]
) -> pd.DataFrame:
    rows = []
    for name, audit in audits.items():
        estimates, tests = audit.estimates, audit.against_chance
        if structure := structures.get(name):
            estimates, tests = estimates | structure.estimates, tests | structure.against_chance
        rows += [{"system": name} | row for row in estimate_rows(estimates, tests)]
    return pd.DataFrame(rows)
