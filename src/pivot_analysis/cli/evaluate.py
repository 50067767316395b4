"""`pivots evaluate --train DATA NAME=FILE ...`: style, similarity, fluency and one score."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pivot_analysis.api.evaluation import Evaluation, evaluate_systems
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json, print_readings, print_warnings, progress
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.report.formats import leaderboard_measures, show


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_system_arguments(parser)
    flags.add_output_arguments(parser)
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


def run(args: Namespace) -> int:
    if args.out:
        from pivot_analysis.report.evaluation_files import FILES
        from pivot_analysis.report.out_folder import check_out_folder

        check_out_folder(args.out, FILES, [*flags.input_files(args), *(args.scores or ())])
    with progress() as tell:
        evaluation = evaluate_systems(
            files_named(args.train),
            flags.system_specs(args),
            lexicon=args.lexicon,
            fit=args.fit,
            human=args.human,
            scores=args.scores,
            progress=tell,
            **flags.keywords(args, ScorerOptions, CorpusOptions, PairOptions),
        )
        if args.out:
            tell("Writing the report and the tables")
            evaluation.save(args.out)
    print_readings(evaluation.readings)
    if args.json:
        print_json(evaluation.to_dict())
    else:
        _summary(Screen(), evaluation, args.out)
    print_warnings(evaluation.warnings)
    return 0


def _summary(screen: Screen, evaluation: Evaluation, out: Path | None) -> None:
    about, measures = evaluation.scorers, leaderboard_measures(evaluation.own_scores)
    screen.line(f"Leaderboard, by the {about['set']} scorers", "bold")
    screen.estimates(evaluation.systems, evaluation.intervals, measures)
    screen.line()
    screen.line(f"The style judge is right on {show(about['judge_accuracy'], '.1%')} of real text.")
    if about["fitted_to"]:
        screen.line(f"The score was fitted to {about['fitted_to']}.")
    screen.line(f"Signature: {evaluation.signature}", "dim")
    if out:
        screen.line(f"Report: {out / 'evaluation.html'}")
