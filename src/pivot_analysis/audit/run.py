"""The audit of a set of systems. The command line, the API and the workflow all call this."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.audit.auditor import Auditor, audited_form
from pivot_analysis.audit.checks import check_pairs, in_training_data
from pivot_analysis.audit.comparisons import compare_systems
from pivot_analysis.audit.edits import substitutions
from pivot_analysis.audit.result import AuditResult
from pivot_analysis.audit.sensitivity import SWEEP_GRID, sweep
from pivot_analysis.audit.structure.analyst import Analyst, StructureOptions, SystemStructure
from pivot_analysis.audit.summary import SystemAudit, audit_pairs, estimate_rows
from pivot_analysis.audit.targets import with_targets
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.inputs.pairs import System, held_out_sources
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
    progress("Mining pivots")
    masks = masks or (method.protocol.mask,)
    corpus = audited_form(corpus, method.protocol)
    if lexicon is None:
        auditor = Auditor.fit(corpus, method, held_out_sources(systems))
    else:
        auditor = Auditor(corpus, method.protocol, lexicon, method.seed)
    warnings, found = list(auditor.warnings), auditor.lexicon
    if not len(found.table):
        warnings.append("No word is a pivot, so every pivot share is 0. Lower --p0 and --f0.")
    audits, seen, structures = {}, {}, {}
    analyst = structure and Analyst(auditor, structure, progress)
    has_train = len(corpus.train) > 0
    targeted = with_targets(systems, auditor.corpus, method.seed) if has_train else systems
    for system in targeted:
        progress(f"Auditing {system.name}")
        pairs = auditor.encode(system.pairs, system.tokenized)
        audits[system.name] = audit_pairs(auditor, pairs)
        seen[system.name] = in_training_data(corpus, pairs)
        checks = check_pairs(corpus, pairs, found, 0 if system.rewrites_test else seen[system.name])
        if analyst:
            structures[system.name] = analyst.measure(pairs)
            checks += structures[system.name].warnings
        warnings += [*system.warnings, *(f"{system.name}: {warning}" for warning in checks)]
    progress("Comparing systems")
    comparisons, unshared = compare_systems(systems, audits, method.seed)
    comparisons = _with_structure(comparisons, systems, structures, method.seed)
    intervals = _intervals(audits, structures)
    values = intervals.pivot(index="system", columns="metric", values="value")
    table = values.loc[list(audits), intervals["metric"].unique()].rename_axis(columns=None)
    table.insert(0, "pairs", [len(each.pairs) for each in audits.values()])
    table["empty"] = [int((each.pairs.output.lengths == 0).sum()) for each in audits.values()]
    table["sources_in_train"] = pd.Series(seen) if has_train else np.nan
    table["masked_distance_beats_chance"] = [a.distance_beats_chance for a in audits.values()]
    table = table.join(pd.DataFrame([s.sizes for s in structures.values()], list(structures)))
    tasks = pd.concat([system.pairs[["source", "target"]] for system in systems])
    swaps = [substitutions(each.pairs).assign(system=name) for name, each in audits.items()]
    signature = method.signature(
        found,
        tuned=isinstance(auditor.pivots, PivotFit) and len(auditor.pivots.grid) > 1,
        lexicon="mined" if lexicon is None else f"file-{found.digest()[:8]}",
        corpus=auditor.corpus,
        tasks=tasks.drop_duplicates(),
        **(structure.signature if structure else {}),
    )
    return AuditResult(
        systems=table,
        intervals=intervals,
        comparisons=comparisons,
        substitutions=pd.concat(swaps, ignore_index=True)[["system", "removed", "added", "count"]],
        sweep=pd.DataFrame() if lexicon else sweep(auditor, targeted, grid, masks),
        pivots=found.table,
        classes=list(corpus.classes),
        warnings=list(dict.fromkeys([*warnings, *unshared])),
        signature=str(signature),
        auditor=auditor,
        inputs=list(systems),
        audits=audits,
        samples={name: each.sample for name, each in structures.items()},
        parser=structure.parser.name if structure and structure.parser else None,
        judge_accuracy=analyst.judge.accuracy if analyst and analyst.judge else np.nan,
    )


def _with_structure(
    comparisons: pd.DataFrame,
    systems: Sequence[System],
    structures: Mapping[str, SystemStructure],
    seed: int,
) -> pd.DataFrame:
    """`comparisons`, followed by those on the samples."""
    hybrids = {name: each.hybrids for name, each in structures.items() if each.hybrids}
    kinds = {name: each.kinds for name, each in structures.items()}
    more = [compare_systems(systems, part, seed)[0] for part in (hybrids, kinds) if part]
    return pd.concat([comparisons, *filter(len, more)], ignore_index=True)


def _intervals(
    audits: Mapping[str, SystemAudit], structures: Mapping[str, SystemStructure]
) -> pd.DataFrame:
    rows = []
    for name, audit in audits.items():
        estimates, tests = audit.estimates, audit.against_chance
        if structure := structures.get(name):
            estimates, tests = estimates | structure.estimates, tests | structure.against_chance
        rows += [{"system": name} | row for row in estimate_rows(estimates, tests)]
    return pd.DataFrame(rows)
