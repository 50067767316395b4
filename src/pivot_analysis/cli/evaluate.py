"""`pivots evaluate --train DATA NAME=FILE ...`: style, similarity, fluency and one score."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pivot_analysis.api.evaluation import evaluate_systems
from pivot_analysis.api.evaluation_result import Evaluation
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json, print_readings, print_warnings, progress
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.specs import input_files
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.messages import listing, quoted
from pivot_analysis.options import names
from pivot_analysis.report.formats import leaderboard_measures, scorer_notes
from pivot_analysis.report.results_table import DEFAULT_COLUMNS, MEASURES


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_system_arguments(parser, train_required=False)
    flags.add_output_arguments(parser)
    parser.add_argument(
        "--references",
        metavar="FILE",
        nargs="+",
        action="extend",
        help="people's rewrites, for BLEU and chrF: a line for each source, or a table with source "
        "and reference",
    )
    parser.add_argument(
        "--columns",
        metavar="A,B",
        type=names,
        help=f"the measures in the table that --out writes (default: {','.join(DEFAULT_COLUMNS)})",
    )
    parser.add_argument(
        "--by-direction", action="store_true", help="give each target class its own columns there"
    )
    parser.add_argument("--fit", metavar="FILE", type=Path, help="from `pivots preferences fit`")
    parser.add_argument(
        "--human", metavar="NAME", help="the system that is people's rewrites, to split the pivots"
    )
    parser.add_argument(
        "--lexicon", metavar="FILE", type=Path, help="pivots from `pivots analyze --out`"
    )
    parser.add_argument(
        "--scores",
        metavar="FILE",
        type=Path,
        action="append",
        help="a table of source, output and your own scores; may be repeated",
    )
    flags.add_options(parser, "scorers (a MODEL is a Hugging Face name or a folder)", ScorerOptions)
    parser.set_defaults(scorers=None)  # --fit may name them.


def run(args: Namespace) -> int:
    if (args.columns or args.by_direction) and not args.out:
        raise InputError(
            "--columns and --by-direction shape the table that --out writes. Add --out."
        )
    own = [entry.removesuffix(":min") for entry in args.columns or ()]
    if not args.scores and (unknown := [name for name in own if name not in MEASURES]):
        raise InputError(
            f"There is no column {quoted(unknown[0])}. Choose from {listing(MEASURES, 40)}."
        )
    if args.out:
        from pivot_analysis.report.evaluation_files import FILES
        from pivot_analysis.report.out_folder import check_out_folder

        check_out_folder(
            args.out,
            FILES,
            [*flags.input_files(args), *input_files([args.references, args.scores])],
        )
    with progress() as tell:
        evaluation = evaluate_systems(
            files_named(args.train) if args.train else None,
            flags.system_specs(args),
            lexicon=args.lexicon,
            references=args.references and [[*map(Path, files_named(r))] for r in args.references],
            fit=args.fit,
            human=args.human,
            scores=args.scores,
            progress=tell,
            **flags.keywords(args, ScorerOptions, CorpusOptions, PairOptions),
        )
        if args.out:
            tell("Writing the report and the tables")
            evaluation.save(args.out, args.columns, args.by_direction)
    print_readings(evaluation.readings)
    if args.json:
        print_json(evaluation.to_dict())
    else:
        _summary(Screen(), evaluation, args.out)
    print_warnings(evaluation.warnings)
    return 0


def _summary(screen: Screen, evaluation: Evaluation, out: Path | None) -> None:
    about, measures = (
        evaluation.scorers,
        leaderboard_measures(evaluation.systems, evaluation.own_scores),
    )
    # In lower case, BLEU's label would be the name of self-BLEU's column.
    measures = {n: m._replace(label=n) if n.startswith("ref_") else m for n, m in measures.items()}
    screen.line(f"Leaderboard, by the {about['set']} scorers", "bold")
    screen.estimates(evaluation.systems, evaluation.intervals, measures)
    screen.line()
    for note in scorer_notes(about):
        screen.line(note)
    if about["fitted_to"]:
        screen.line(f"The score was fitted to {about['fitted_to']}.")
    screen.line(f"Signature: {evaluation.signature}", "dim")
    if out:
        screen.line(f"Report: {out / 'evaluation.html'}")
        screen.line(f"Table: {out / 'table.tex'}, and beside it as Markdown and CSV")
