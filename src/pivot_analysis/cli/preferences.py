"""`pivots preferences`: sample pairs for raters, check their agreement, and refit the score."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pivot_analysis.api.preferences import fit_preferences, sample_preferences
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.answer import fit_answer
from pivot_analysis.evaluation.human.answers import (
    AnswerOptions,
    rater_agreement,
    read_answers,
    system_wins,
)
from pivot_analysis.evaluation.human.preferences import read_key
from pivot_analysis.evaluation.human.refit import ScoredPreferences, decided_pairs
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.inputs.notes import Reading
from pivot_analysis.inputs.specs import files_named
from pivot_analysis.options import options_from, whole_number
from pivot_analysis.report.formats import Number
from pivot_analysis.report.out_files import FIT, write_rating_files
from pivot_analysis.report.out_folder import check_out_folder
from pivot_analysis.storage import plain


def add_arguments(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")
    sample = steps.add_parser("sample", help="write a blinded sheet and a page for raters")
    flags.add_system_arguments(sample)
    sample.add_argument("--pairs", metavar="N", type=whole_number, default=300)
    agreement = steps.add_parser("agreement", help="report how far the raters agree")
    fit = steps.add_parser("fit", help="fit G and f to the answers")
    rescore = steps.add_parser("rescore", help="score stored preferences afresh, and fit again")
    rescore.add_argument("stored", metavar="PREFERENCES", type=Path, help="a preferences.json")
    for step in (agreement, fit):
        step.add_argument(
            "answers", metavar="ANSWERS", nargs="+", type=Path, help="sheets or exports"
        )
        step.add_argument("--key", metavar="FILE", type=Path, required=True, help="key.json")
        flags.add_options(step, "reading answers (columns by name or by number)", AnswerOptions)
    for step in (fit, rescore):
        step.add_argument("--train", metavar="DATA", required=True, help=flags.TRAIN_HELP)
        step.add_argument(
            "--pool",
            metavar="FILE",
            type=Path,
            action="append",
            default=[],
            help="preferences.json of another corpus, for a universal fit; may be repeated",
        )
        flags.add_corpus_arguments(step)
        flags.add_options(step, flags.SCORERS_TITLE, ScorerOptions)
    for step in (agreement, fit, rescore):
        step.add_argument("--json", action="store_true", help="print JSON instead of a summary")
    for step in (sample, fit, rescore):
        step.add_argument("--out", metavar="DIR", type=Path, required=True)
    for step in steps.choices.values():
        step.add_argument("--seed", metavar="N", type=whole_number, default=0)


def run(args: Namespace) -> int:
    if args.step == "sample":
        return _sample(args)
    summary: dict[str, Any] = {}
    screen = Screen()
    if args.step == "rescore":
        stored = ScoredPreferences.load(args.stored)
        if stored.texts is None:
            raise InputError(f"{args.stored} holds scores and no texts. Fit its answers again.")
        vars(args).update(vars(options_from(ScorerOptions, vars(args)).for_stored(stored.recipe)))
        key, inputs, warnings = stored.texts, [args.stored], list[str]()
        readings = [Reading(str(args.stored), "preferences", None, None, {}, len(key), None)]
    else:
        key, options = read_key(args.key), options_from(AnswerOptions, vars(args))
        answers, readings, warnings = read_answers(args.answers, key, options)
        summary = {**rater_agreement(answers, key, args.seed), "wins": system_wins(answers, key)}
        inputs = [args.key, *args.answers]
    if args.step != "agreement":
        check_out_folder(args.out, FIT, [*inputs, *args.pool])
        texts = key if args.step == "rescore" else decided_pairs(key, answers)
        with screen.progress() as tell:
            train = files_named(args.train)
            fit, read, more = fit_preferences(
                train, key, texts, args.pool, args.out, vars(args), tell
            )
        summary["answer"] = fit_answer(fit["held_out"])
        summary, readings, warnings = summary | fit, readings + read, warnings + more
    if args.json:
        print_json(
            plain({**summary, "readings": list(map(asdict, readings)), "warnings": warnings})
        )
    else:
        _show(screen, summary)
    screen.notes(readings, warnings)
    return 0


def _sample(args: Namespace) -> int:
    if not args.pairs:
        raise InputError("--pairs must be at least 1.")
    train, systems = files_named(args.train), flags.system_specs(args)
    key, readings, warnings = sample_preferences(train, systems, args.pairs, vars(args))
    write_rating_files(args.out, key, flags.input_files(args))
    screen = Screen()
    screen.line(f"{len(key):,} pairs. Give raters {args.out / 'rate.html'} or sheet.csv beside it.")
    screen.line(f"Keep {args.out / 'key.json'} from them: it names the systems.")
    screen.notes(readings, warnings)
    return 0


def _span(estimate: dict[str, float], spec: str = ".1%") -> str:
    number = Number(spec=spec, **estimate)
    return f"{number} ({number.interval})"


def _show(screen: Screen, summary: dict[str, Any]) -> None:
    if "answer" in summary:
        screen.answer(summary["answer"])
        screen.line()
    if "answers" in summary:
        _show_answers(screen, summary)
    if "fit" in summary:
        screen.heading("Preferences predicted, on sources held out of the fit")
        screen.table(["score", "right"], [[n, _span(e)] for n, e in summary["held_out"].items()])
        screen.line(f"Use it with: pivots evaluate --fit {summary['fit']}")


def _show_answers(screen: Screen, summary: dict[str, Any]) -> None:
    choices = ", ".join(f"{name} {count:,}" for name, count in summary["choices"].items())
    screen.line(f"{summary['answers']:,} answers ({choices}). Raters: {summary['raters']}.", "bold")
    if summary["shared_pairs"]:
        screen.line(
            f"On {summary['shared_pairs']:,} shared pairs, raters agree in "
            f"{_span(summary['agreement'])}. Krippendorff's alpha is "
            f"{_span(summary['alpha'], '.2f')}."
        )
    else:
        screen.line("No pair has two raters, so their agreement is unknown.")
    screen.table(["system", "wins"], [[n, f"{w:.1%}"] for n, w in summary["wins"].items()])
