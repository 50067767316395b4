"""`pivots audit --train DATA NAME=FILE ...`: what transfer systems changed."""

from argparse import ArgumentParser, Namespace
from math import nan
from pathlib import Path

from pivot_analysis.api.audit import Audit, audit_systems
from pivot_analysis.api.method import MethodOptions
from pivot_analysis.audit.structure.parser import import_spacy_without_torch
from pivot_analysis.cli import flags
from pivot_analysis.cli.structure import print_structure
from pivot_analysis.cli.terminal import Screen, print_json, print_readings, print_warnings, progress
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.messages import listing, show_p
from pivot_analysis.options import whole_number
from pivot_analysis.report.formats import (
    AUDIT,
    HYBRIDS,
    TREES,
    Measures,
    Number,
    differences,
    show,
    sweep_grid,
)

SHOWN_MEASURES = {metric: AUDIT[metric] for metric in AUDIT if metric != "distance_0"}
SHOWN_SUBSTITUTIONS = 4
SHOWN_COMPARISONS = 10
_DIFFERENCES = "Paired differences (shares in points; p corrected by Holm's method)"


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_system_arguments(parser, train_required=False)
    parser.add_argument(
        "--lexicon",
        metavar="FILE",
        type=Path,
        help="use the lexicon.json of `pivots analyze --out`; --train then only gives the controls",
    )
    parser.add_argument(
        "--parser",
        metavar="MODEL",
        help="compare parse trees, with a spaCy pipeline's name or folder, such as en_core_web_sm",
    )
    parser.add_argument(
        "--parsed-pairs",
        metavar="N",
        type=whole_number,
        help="parse a sample of this many pairs of each system (default: 2000)",
    )
    flags.add_output_arguments(parser)
    flags.add_options(parser, "method", MethodOptions)


def run(args: Namespace) -> int:
    if args.out:
        from pivot_analysis.report.audit_files import FILES  # Jinja is slow to load
        from pivot_analysis.report.out_folder import check_out_folder

        check_out_folder(args.out, FILES, flags.input_files(args))
    if args.parser:
        import_spacy_without_torch()
    with progress() as report:
        audit = audit_systems(
            files_named(args.train) if args.train else None,
            flags.system_specs(args),
            lexicon=args.lexicon,
            parser=args.parser,
            parsed_pairs=args.parsed_pairs,
            seed=args.seed,
            progress=report,
            **flags.keywords(args, MethodOptions),
            **flags.keywords(args, CorpusOptions, PairOptions),
        )
        if args.out:
            report("Writing the report and the tables")
            audit.save(args.out)
    print_readings(audit.readings)
    if args.json:
        print_json(audit.to_dict())
    else:
        screen = Screen()
        screen.line(f"Edits, against {len(audit.pivots):,} pivots", "bold")
        screen.estimates(audit.systems, audit.intervals, SHOWN_MEASURES)
        _masked_distance_note(screen, audit)
        print_structure(screen, audit)
        _comparisons(screen, audit, SHOWN_MEASURES, _DIFFERENCES)
        _comparisons(screen, audit, HYBRIDS | TREES, "Paired differences on the samples")
        _sweep(screen, audit)
        _substitutions(screen, audit)
        screen.line()
        screen.line(f"Signature: {audit.signature}", "dim")
        if args.out:
            screen.line(f"Report: {args.out / 'audit.html'}")
    print_warnings(audit.warnings)
    return 0


def _masked_distance_note(screen: Screen, audit: Audit) -> None:
    if audit.systems["masked_distance_chance"].isna().all():
        screen.line(
            "  Masked distance is no evidence without its chance level, which needs --train."
        )
    elif len(names := audit.systems.index[~audit.systems["masked_distance_beats_chance"]]):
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
    screen.table(["systems", *(each.label.lower() for each in measures.values())], rows)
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
