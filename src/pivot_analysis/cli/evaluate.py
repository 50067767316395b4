"""`pivots evaluate --train DATA NAME=FILE ...`: style, similarity, fluency and one score."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pivot_analysis.api.evaluation import (
    Evaluation,
    RankingOptions,
    StoredOptions,
    evaluate_systems,
)
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.result import difficulty_sizes, ranking_measure
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.inputs.specs import input_files
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.messages import listing, quoted
from pivot_analysis.options import names
from pivot_analysis.report.formats import estimates
from pivot_analysis.report.methods import judge_note, leaderboard_measures, scorer_notes

_HEADLINE = ("acc", "style_score", "sim", "pp", "fluency_score", "ref_bleu", "failed")


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_system_arguments(parser, train_required=False)
    flags.add_output_arguments(parser)
    parser.add_argument(
        "--columns",
        metavar="A,B",
        type=names,
        help="the measures in the table that --out writes (default: the leaderboard's)",
    )
    parser.add_argument(
        "--by-direction", action="store_true", help="give each target class its own columns there"
    )
    flags.add_options(parser, "references and your own scores", RankingOptions)
    flags.add_options(parser, "files from other commands", StoredOptions)
    flags.add_options(parser, flags.SCORERS_TITLE, ScorerOptions)


def run(args: Namespace) -> int:
    if (args.columns or args.by_direction) and not args.out:
        raise InputError(
            "--columns and --by-direction shape the table that --out writes. Add --out."
        )
    own = [entry.removesuffix(":min") for entry in args.columns or ()]
    if not args.scores and (unknown := [name for name in own if name not in all_measures()]):
        raise InputError(
            f"There is no column {quoted(unknown[0])}. Choose from {listing(all_measures(), 40)}."
        )
    if args.out:
        from pivot_analysis.report.out_files import EVALUATE
        from pivot_analysis.report.out_folder import check_out_folder

        check_out_folder(
            args.out,
            EVALUATE,
            [*flags.input_files(args), *input_files([args.references, args.scores])],
        )
    args.references = args.references and [[*map(Path, files_named(r))] for r in args.references]
    options = (ScorerOptions, RankingOptions, StoredOptions, CorpusOptions, PairOptions)
    screen = Screen(brief=not (args.verbose or args.json))
    with screen.progress() as tell:
        train = files_named(args.train) if args.train else None
        evaluation = evaluate_systems(
            train, flags.system_specs(args), progress=tell, **flags.keywords(args, *options)
        )
        if args.out:
            tell("Writing the report and the tables")
            evaluation.save(args.out, args.columns, args.by_direction)
    if args.json:
        print_json(evaluation.to_dict())
    else:
        screen.answer(evaluation.answer)
        ranked = ranking_measure(evaluation.systems)
        title = f"Ranked by {all_measures()[ranked].label}" if ranked else "Not ranked"
        screen.heading(f"{title}, with the {evaluation.scorers['set']} scorers")
        (_headline if screen.brief else _details)(screen, evaluation)
        screen.ending(evaluation.signature, args.out and args.out / "evaluation.html")
        if args.out:
            screen.line(
                f"Table: {args.out / 'table.tex'}, also as Markdown and CSV, with methods.md"
            )
    screen.notes(evaluation.readings, evaluation.warnings, (~evaluation.systems["control"]).sum())
    return 0


def _headline(screen: Screen, evaluation: Evaluation) -> None:
    """What ranks the systems, with its interval, beside the aspects and the user's own scores."""
    systems, measures = evaluation.systems, leaderboard_measures(evaluation)
    keys = [ranking_measure(systems), *_HEADLINE, *evaluation.own_scores]
    shown = {key: measures[key] for key in keys if key in measures}
    rows = []
    for name, numbers in estimates(systems, evaluation.intervals, shown).items():
        first, *others = numbers.values()
        rows.append([name, f"{systems['pairs'][name]:,}", str(first), first.interval])
        rows[-1] += map(str, others)
    label, *labels = (each.label for each in shown.values())
    screen.table(["system", "pairs", label, "95% interval", *labels], rows)
    if note := judge_note(evaluation):
        screen.line(note)


def _details(screen: Screen, evaluation: Evaluation) -> None:
    screen.estimates(evaluation.systems, evaluation.intervals, leaderboard_measures(evaluation))
    screen.line()
    for note in scorer_notes(evaluation):
        screen.line(note)
    real = evaluation.systems[~evaluation.systems["control"]]
    screen.difficulty(real.join(difficulty_sizes(evaluation.sentences)), evaluation.intervals)
    screen.survivors(evaluation.survivors)
