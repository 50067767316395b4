"""`pivots audit --train DATA NAME=FILE ...`: what transfer systems changed."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pivot_analysis.api.audit import Audit, audit_systems
from pivot_analysis.api.method import MethodOptions
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json, print_warnings, progress
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.messages import show_p
from pivot_analysis.report.audit_labels import METRICS, show, show_difference

SHOWN_METRICS = ("copy_rate", "modified", "pivot_share", "masked_distance")
SHOWN_SUBSTITUTIONS = 4
SHOWN_COMPARISONS = 10


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_system_arguments(parser, train_required=False)
    parser.add_argument(
        "--lexicon",
        metavar="FILE",
        type=Path,
        help="use the lexicon.json of `pivots analyze --out`; --train then only gives the controls",
    )
    flags.add_output_arguments(parser)
    flags.add_options(parser, "method", MethodOptions)


def run(args: Namespace) -> int:
    if args.out:
        from pivot_analysis.report.audit_files import FILES
        from pivot_analysis.report.out_folder import check_out_folder

        check_out_folder(args.out, FILES, flags.input_files(args))
    with progress() as tell:
        audit = audit_systems(
            files_named(args.train) if args.train else None,
            flags.system_specs(args),
            lexicon=args.lexicon,
            seed=args.seed,
            progress=tell,
            **flags.keywords(args, MethodOptions),
            **flags.keywords(args, CorpusOptions, PairOptions),
        )
        if args.out:
            tell("Writing the report and the tables")
            audit.save(args.out)
    if args.json:
        print_json(audit.to_dict())
    else:
        screen = Screen()
        _systems(screen, audit)
        _comparisons(screen, audit)
        _substitutions(screen, audit)
        screen.line()
        screen.line(f"Signature: {audit.signature}", "dim")
        if args.out:
            screen.line(f"Report: {args.out / 'audit.html'}")
    print_warnings(audit.warnings)
    return 0


def _systems(screen: Screen, audit: Audit) -> None:
    screen.line(f"Edits, against {len(audit.pivots):,} pivots", "bold")
    bounds, rows = audit.intervals.set_index(["system", "metric"]), []
    for name, values in audit.systems.to_dict("index").items():
        spans = ((m, bounds["low"][name, m], bounds["high"][name, m]) for m in SHOWN_METRICS)
        chance = (show(m, values[f"{m}_chance"]) for m in SHOWN_METRICS[1:])
        rows += [
            [str(name), f"{values['pairs']:,}", *(show(m, values[m]) for m in SHOWN_METRICS)],
            ["  95%", "", *(_span(show(m, low), show(m, high)) for m, low, high in spans)],
            ["  chance", "", "", *chance],
        ]
    screen.table(["system", "pairs", *(METRICS[m].lower() for m in SHOWN_METRICS)], rows)


def _span(low: str, high: str) -> str:
    return "-" if low == "-" else f"{low.removesuffix('%')}-{high}"


def _comparisons(screen: Screen, audit: Audit) -> None:
    groups = list(audit.comparisons.groupby(["a", "b"], sort=False))
    if not groups:
        return
    screen.heading("Paired differences (shares in points; p corrected by Holm's method)")
    rows = []
    for (a, b), tests in groups[:SHOWN_COMPARISONS]:
        shown = tests[tests["metric"].isin(SHOWN_METRICS)].to_dict("records")
        gaps = [[show_difference(t["metric"], t[k]) for k in ("low", "high")] for t in shown]
        rows += [
            [f"{a} - {b}", *(show_difference(t["metric"], t["difference"]) for t in shown)],
            ["  95%", *("-" if low == "-" else f"{low}, {high}" for low, high in gaps)],
            ["", *(show_p(t["p_holm"]) for t in shown)],
        ]
    screen.table(["systems", *(METRICS[m].lower() for m in SHOWN_METRICS)], rows)
    if len(groups) > SHOWN_COMPARISONS:
        screen.line(f"  and {len(groups) - SHOWN_COMPARISONS} more with --json or --out")


def _substitutions(screen: Screen, audit: Audit) -> None:
    top = audit.substitutions.groupby("system", sort=False).head(SHOWN_SUBSTITUTIONS)
    if len(top):
        screen.heading("Commonest substitutions")
        names = top["system"].where(~top["system"].duplicated(), "")
        rows = zip(names, top["removed"], top["added"], top["count"].astype(str), strict=True)
        screen.table(["system", "removed", "added", "count"], rows, left=3)
