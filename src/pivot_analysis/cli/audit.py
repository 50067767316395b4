"""`pivots audit --train DATA NAME=FILE ...`: what transfer systems changed."""

from argparse import ArgumentParser, Namespace
from math import nan

import numpy as np

from pivot_analysis.api.audit import Audit, AuditOptions, audit_systems
from pivot_analysis.api.method import MethodOptions
from pivot_analysis.audit.measures import CONTROLS, EDITS, HEADLINE, HYBRIDS, KINDS, TREES
from pivot_analysis.audit.structure.parser import import_spacy_without_torch
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.measures import Measures
from pivot_analysis.messages import listing, show_p
from pivot_analysis.report.formats import Number, differences, estimates, measured, show, sweep_grid
from pivot_analysis.wording import span

SHOWN_COMPARISONS = 10
BAR_WIDTH = 24
_DIFFERENCES = "Paired differences (shares in points; p corrected by Holm's method)"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_system_arguments(parser, train_required=False)
    flags.add_options(parser, "pivots and trees", AuditOptions)
    flags.add_output_arguments(parser)
    flags.add_options(parser, "method", MethodOptions)


def run(args: Namespace) -> int:
    if args.out:
        from pivot_analysis.report.out_files import AUDIT  # Jinja is slow to load
        from pivot_analysis.report.out_folder import check_out_folder

        check_out_folder(args.out, AUDIT, flags.input_files(args))
    if args.parser:
        import_spacy_without_torch()
    screen = Screen(brief=not (args.verbose or args.json))
    with screen.progress() as report:
        audit = audit_systems(
            files_named(args.train) if args.train else None,
            flags.system_specs(args),
            seed=args.seed,
            progress=report,
            **flags.keywords(args, AuditOptions, MethodOptions, CorpusOptions, PairOptions),
        )
        if args.out:
            report("Writing the report and the tables")
            audit.save(args.out)
    if args.json:
        print_json(audit.to_dict())
    else:
        screen.answer(audit.answer)
        _kinds(screen, audit)
        (_headline if screen.brief else _details)(screen, audit)
        screen.ending(audit.signature, args.out and args.out / "audit.html")
    screen.notes(audit.readings, audit.warnings, len(audit.systems))
    return 0


def _kinds(screen: Screen, audit: Audit) -> None:
    """A bar for each system and for chance, whose legend is the columns' headings."""
    kinds = measured(audit.systems, KINDS)
    glyphs = dict(zip(KINDS, screen.glyphs("·░▞▒▓█", ".-+=%#"), strict=True))
    shares = audit.systems[list(kinds)]
    chance = audit.systems[[f"{key}_chance" for key in kinds]].mean()
    rows = []
    for name, own in [*shares.iterrows(), *[("(random sentences)", chance)] * bool(chance.any())]:
        widths = np.diff((own.fillna(0).cumsum() * BAR_WIDTH).round().astype(int), prepend=0)
        bar = "".join(glyphs[key] * width for key, width in zip(kinds, widths, strict=True))
        rows.append([str(name), bar or "withheld", *(show(share, ".0%") for share in own)])
    screen.heading("Kinds of pair" + ("" if audit.parser else " (--parser tells more)"))
    screen.table(
        ["system", "", *(f"{each.label} {glyphs[k]}" for k, each in kinds.items())], rows, 2
    )


def _headline(screen: Screen, audit: Audit) -> None:
    """The main measures, with each control's range over the systems."""
    shown = measured(audit.systems, HEADLINE)
    rows = []
    for name, numbers in estimates(audit.systems, audit.intervals, shown).items():
        rows.append([name, f"{audit.systems['pairs'][name]:,}", *map(str, numbers.values())])
        if any(intervals := [number.interval for number in numbers.values()]):
            rows.append(["  95%", "", *intervals])
    for suffix, label in CONTROLS.items():
        levels = audit.systems.reindex(columns=[key + suffix for key in shown])
        found = zip((column.dropna() for _, column in levels.items()), shown.values(), strict=True)
        if any(cells := [span(level, each.spec) if len(level) else "" for level, each in found]):
            rows.append([label, "", *cells])
    screen.line()
    screen.table(["system", "pairs", *(each.label for each in shown.values())], rows)


def _details(screen: Screen, audit: Audit) -> None:
    _structure(screen, audit)
    screen.heading(f"Edits, against {len(audit.pivots):,} pivots" if audit.classes else "Edits")
    screen.estimates(audit.systems, audit.intervals, EDITS, ["pairs", "failed"])
    _masked_distance_note(screen, audit)
    _comparisons(screen, audit, EDITS, _DIFFERENCES)
    _comparisons(screen, audit, HYBRIDS | TREES, "Paired differences on the samples")
    _sweep(screen, audit)
    headings = {name: name for name in ("removed", "added", "count")}
    screen.first_rows("Commonest substitutions", audit.substitutions, headings, 3)
    screen.survivors(audit.survivors)


def _masked_distance_note(screen: Screen, audit: Audit) -> None:
    if audit.systems.attrs["withheld"]:
        screen.line("  Some numbers are withheld, and shown as a dash. The warnings say why.")
    elif audit.systems["masked_distance_chance"].isna().all():
        screen.line(
            "  Masked distance is no evidence without its chance level, which needs --train."
        )
    if len(names := audit.systems.index[audit.systems["masked_distance_beats_chance"].eq(False)]):
        screen.line(
            f"  Masked distance is no evidence of kept structure for {listing(names)}: it was not "
            "found to be below that of random sentences."
        )


def _comparisons(screen: Screen, audit: Audit, measures: Measures, title: str) -> None:
    if not (comparisons := differences(audit.comparisons, measures)):
        return
    screen.heading(title)
    measures = {name: measures[name] for name in comparisons[0].differences}
    rows = []
    for each in comparisons[:SHOWN_COMPARISONS]:
        numbers = [each.differences.get(metric, Number(nan)) for metric in measures]
        rows += [
            [f"{each.a} - {each.b}", *map(str, numbers)],
            ["  95%", *(number.interval for number in numbers)],
            ["", *(show_p(number.p) for number in numbers)],
        ]
    screen.table(["systems", *(each.label for each in measures.values())], rows)
    if len(comparisons) > SHOWN_COMPARISONS:
        screen.line(f"  and {len(comparisons) - SHOWN_COMPARISONS} more with --json or --out")


def _sweep(screen: Screen, audit: Audit) -> None:
    if not len(audit.sweep):
        return
    screen.heading("Pivot share (and its chance level) at other thresholds")
    p0s, grid = sweep_grid(audit.sweep)
    rows = (
        [system, str(f0), *(f"{show(share, '.0%')} ({show(by, '.0%')})" for share, by in cells)]
        for (system, f0), cells in grid.items()
    )
    screen.table(["system", "f0", *p0s], rows)


def _structure(screen: Screen, audit: Audit) -> None:
    """The kinds, the tree distances and the hybrids, as far as the audit has them."""
    screen.heading("Their shares, with intervals")
    screen.estimates(audit.systems, audit.intervals, KINDS, ["sampled_pairs"])
    if audit.parser:
        screen.heading(f"Parse trees, without copies ({audit.parser})")
        screen.estimates(audit.systems, audit.intervals, TREES, ["parsed_pairs"])
    if measured(audit.systems, HYBRIDS) or audit.systems["judged_pairs"].any():
        accuracy = show(audit.judge_accuracy, ".0%")
        screen.heading(f"Successes that a part of the edits keeps (judge's accuracy: {accuracy})")
        screen.estimates(audit.systems, audit.intervals, HYBRIDS, ["successes"])
    screen.difficulty(audit.systems, audit.intervals)
