"""The audit of a set of systems. The command line, the API and the workflow all call this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor, audited_form
from pivot_analysis.audit.checks import check_pairs, in_training_data
from pivot_analysis.audit.cleaning import cleaned
from pivot_analysis.audit.difficulty import surviving_pivots
from pivot_analysis.audit.edits import Pairs, substitutions
from pivot_analysis.audit.result import AuditResult
from pivot_analysis.audit.sensitivity import SWEEP_GRID, sampled, sweep
from pivot_analysis.audit.structure.run import StructureAudit, StructureOptions, SystemStructure
from pivot_analysis.audit.summary import Measured, audit_pairs, estimate_rows
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.audit.withholding import Fault, find_faults
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.inputs.pairs import System, held_out_sources
from pivot_analysis.measures import compare_systems
from pivot_analysis.messages import listing, plural
from pivot_analysis.pivots.fit import PivotFit
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.pivots.method import Method

_NO_PARSER = StructureOptions()


@dataclass
class _Audited:
    """All that is known of one system."""

    auditor: Auditor
    edits: Measured
    faults: list[Fault]
    structure: SystemStructure | None = None
    warnings: Sequence[str] = ()

    def withholds(self, key: str) -> bool:
        return any(fault.covers(key) for fault in self.faults)

    def substitutions(self) -> pd.DataFrame:
        return substitutions(self.edits.pairs)[: 0 if self.withholds("modified") else None]

    def survivors(self) -> pd.DataFrame:
        found = surviving_pivots(self.edits.pairs, self.auditor.strong)
        return found[: 0 if self.withholds("pivot_share_chance") else None]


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
        studied = [system for system in systems if system.as_written]
        auditor = Auditor.fit(corpus, method, held_out_sources(studied) if studied else ())
    else:
        auditor = Auditor(corpus, method.protocol, lexicon, method.seed)
    has_train = len(corpus.train) > 0
    encoded = {system.name: auditor.encode(system.pairs, system.tokenized) for system in systems}
    seen = {name: in_training_data(corpus, pairs) for name, pairs in encoded.items()}
    done: dict[str, _Audited] = {}
    sweeps, accuracies = [], []
    groups = _by_training_data(auditor, systems, seen)
    for own, group in groups:
        structure_audit = StructureAudit(own, structure, progress) if structure else None
        swept = []
        for system in with_targets(group, own.corpus) if has_train else group:
            progress(f"Auditing {system.name}")
            target = pd.Index(corpus.classes).get_indexer(pd.Index(system.pairs["target"]))
            pairs = replace(encoded[system.name], target=target)
            leaked = 0 if system.rewrites_test else int(seen[system.name].sum())
            done[system.name] = _audit_system(own, structure_audit, system, pairs, leaked)
            if not done[system.name].withholds("pivot_share_chance") or not len(own.lexicon.table):
                swept.append(sampled(system, pairs))
        if swept and lexicon is None:
            sweeps.append(sweep(own, swept, grid, masks))
        if structure_audit and structure_audit.judge:
            accuracies.append(structure_audit.judge.accuracy)
    auditor = groups[0][0] if len(groups) == 1 else auditor
    done, found = {system.name: done[system.name] for system in systems}, auditor.lexicon
    audits = {name: each.edits for name, each in done.items()}
    structures = {name: each.structure for name, each in done.items() if each.structure}
    warnings = [warning for each in done.values() for warning in each.warnings]
    progress("Comparing systems")
    intervals = _intervals(audits, structures)
    values = intervals.pivot(index="system", columns="metric", values="value")
    table = values.loc[list(audits), intervals["metric"].unique()].rename_axis(columns=None)
    withheld = [key for key in table if any(each.withholds(str(key)) for each in done.values())]
    table.insert(0, "pairs", [len(each.pairs) for each in audits.values()])
    table.insert(1, "failed", [int(system.pairs["failed"].sum()) for system in systems])
    table["empty"] = [int((each.pairs.output.lengths == 0).sum()) for each in audits.values()]
    table["sources_in_train"] = [int(each.sum()) for each in seen.values()] if has_train else np.nan
    table["masked_distance_beats_chance"] = [a.distance_beats_chance for a in audits.values()]
    table = table.join(pd.DataFrame([s.sizes for s in structures.values()], list(structures)))
    unjudged = [each.withholds("pivot_edits_suffice") for each in done.values()]
    if structure and any(unjudged):
        table["successes"] = table["successes"].astype("Int64").mask(unjudged)
    table.attrs["withheld"] = withheld
    tasks = pd.concat([system.pairs[["source", "target"]] for system in systems])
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
        substitutions=_by_system({name: each.substitutions() for name, each in done.items()}),
        survivors=_by_system({name: each.survivors() for name, each in done.items()}),
        sweep=pd.concat(sweeps or [pd.DataFrame()], ignore_index=True),
        pivots=found.table,
        classes=list(corpus.classes),
        warnings=list(dict.fromkeys([*warnings, *_different_tasks(audits)])),
        signature=str(signature),
        auditor=auditor,
        auditors={name: each.auditor for name, each in done.items()},
        inputs=list(systems),
        audits=audits,
        samples={name: each.sample for name, each in structures.items()},
        parser=structure.parser.name if structure and structure.parser else None,
        judge_accuracy=float(np.mean(accuracies or np.nan)),
    )


def _by_system(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["system", None]).reset_index(0).reset_index(drop=True)


def _by_training_data(
    auditor: Auditor, systems: Sequence[System], seen: Mapping[str, np.ndarray]
) -> list[tuple[Auditor, list[System]]]:
    """Each auditor with the systems whose own sources, and no others, its training data lacks.

    The thresholds are the same for all, so adding a system moves no other's numbers.
    """
    groups: dict[frozenset[str], list[System]] = {}
    for system in systems:
        leaked = () if system.as_written else system.pairs["source"][seen[system.name]].tolist()
        groups.setdefault(frozenset(leaked), []).append(system)
    return [(auditor.without(key) if key else auditor, group) for key, group in groups.items()]


def _audit_system(
    auditor: Auditor, structure: StructureAudit | None, system: System, pairs: Pairs, leaked: int
) -> _Audited:
    faults = find_faults(auditor, pairs, structure)
    found = _Audited(auditor, audit_pairs(auditor, pairs), faults)
    found.edits.withhold(found.withholds)
    if found.withholds("pivot_share"):
        found.edits.table["modified_pivots"] = np.nan
    if structure:
        found.structure = structure.measure(pairs, parse=not found.withholds("tree_distance"))
        found.structure.kinds.withhold(found.withholds)
        if found.withholds("pivot_edits_suffice"):
            found.structure.hybrids = None
    notes = [*faults, *(() if found.withholds("modified") else check_pairs(pairs, leaked))]
    found.warnings = [*auditor.warnings, *system.warnings, *(f"{system.name}: {n}" for n in notes)]
    return found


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
