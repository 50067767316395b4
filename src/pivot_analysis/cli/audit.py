"""`pivots audit --train DATA NAME=FILE ...`: what transfer systems changed."""

from argparse import ArgumentParser, Namespace
from math import nan

from pivot_analysis.api.audit import Audit, AuditOptions, audit_systems
from pivot_analysis.api.method import MethodOptions
from pivot_analysis.audit.measures import DIFFICULTY, EDITS, HYBRIDS, KINDS, TREES
from pivot_analysis.audit.structure.parser import import_spacy_without_torch
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json, print_readings, print_warnings, progress
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.measures import Measures
from pivot_analysis.messages import listing, show_p
from pivot_analysis.report.formats import Number, differences, measured, show, sweep_grid

SHOWN_SUBSTITUTIONS = 4
SHOWN_COMPARISONS = 10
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
    with progress() as report:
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
    print_readings(audit.readings)
    if args.json:
        print_json(audit.to_dict())
    else:
        screen = Screen()
        against = f", against {len(audit.pivots):,} pivots" if audit.classes else ""
        screen.line(f"Edits{against}", "bold")
        shown = measured(audit.systems, EDITS)
        screen.estimates(audit.systems, audit.intervals, shown)
        _masked_distance_note(screen, audit)
        _structure(screen, audit)
        _comparisons(screen, audit, shown, _DIFFERENCES)
        _comparisons(screen, audit, HYBRIDS | TREES, "Paired differences on the samples")
        _sweep(screen, audit)
        _substitutions(screen, audit)
        _survivors(screen, audit)
        screen.line()
        screen.line(f"Signature: {audit.signature}", "dim")
        if args.out:
            screen.line(f"Report: {args.out / 'audit.html'}")
    print_warnings(audit.warnings)
    return 0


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


def _substitutions(screen: Screen, audit: Audit) -> None:
    top = audit.substitutions.groupby("system", sort=False).head(SHOWN_SUBSTITUTIONS)
    if len(top):
        screen.heading("Commonest substitutions")
        names = top["system"].where(~top["system"].duplicated(), "")
        rows = zip(names, top["removed"], top["added"], top["count"].astype(str), strict=True)
        screen.table(["system", "removed", "added", "count"], rows, left=3)


def _survivors(screen: Screen, audit: Audit) -> None:
    top = audit.survivors.query("left > 0").groupby("system", sort=False).head(SHOWN_SUBSTITUTIONS)
    if len(top):
        screen.heading("Strong pivots that are left most often")
        names = top["system"].where(~top["system"].duplicated(), "")
        counts = (top[column].astype(str) for column in ("met", "left"))
        rows = zip(names, top["word"], top["replaced_by"], *counts, strict=True)
        screen.table(["system", "pivot", "else replaced by", "met", "left"], rows, left=3)


def _structure(screen: Screen, audit: Audit) -> None:
    """The tree distances, the hybrids and the kinds, as far as the audit has them."""
    if audit.parser:
        screen.heading(f"Parse trees, without copies ({audit.parser})")
        screen.estimates(audit.systems, audit.intervals, TREES, "parsed_pairs")
    if measured(audit.systems, HYBRIDS) or audit.systems["judged_pairs"].any():
        accuracy = show(audit.judge_accuracy, ".0%")
        screen.heading(f"Successes that a part of the edits keeps (judge's accuracy: {accuracy})")
        screen.estimates(audit.systems, audit.intervals, HYBRIDS, "successes")
        if measured(audit.systems, DIFFICULTY):
            screen.heading("Success by difficulty, on sources that the judge has right")
            screen.estimates(audit.systems, audit.intervals, DIFFICULTY, "judged_pairs")
    screen.heading("Kinds of pair" + ("" if audit.parser else " (--parser tells more)"))
    screen.estimates(audit.systems, audit.intervals, KINDS, "sampled_pairs")
