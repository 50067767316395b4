"""`pivots analyze DATA`: the words that give a corpus's labels away."""

import textwrap
from argparse import ArgumentParser, Namespace

from pandas import DataFrame

from pivot_analysis.api.analysis import Analysis, analyze_corpus
from pivot_analysis.api.method import MethodOptions
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import WIDTH, Screen, print_json
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.messages import listing, show_p
from pivot_analysis.options import whole_number
from pivot_analysis.pivots.roles import ROLES
from pivot_analysis.report.formats import Number, show
from pivot_analysis.wording import short

SHOWN_PIVOTS = 20
SHOWN_CLASSES = 12
SHOWN_LINES = 8
_TITLES = {"style": "Style words", "content": "Topic words", "unknown": "Role unknown"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="+", help=flags.DATA_HELP)
    flags.add_output_arguments(parser)
    parser.add_argument(
        "--top",
        metavar="N",
        type=whole_number,
        help="pivots to print for each class and role (default: one line, and all with --json)",
    )
    parser.add_argument(
        "--ngrams", metavar="N", type=int, default=1, help="also mine phrases of up to N words"
    )
    parser.add_argument(
        "--predictions",
        metavar="C",
        action="append",
        help="a column of predicted classes, to score by kind of example; may be repeated",
    )
    flags.add_options(parser, "method", MethodOptions)
    flags.add_corpus_arguments(parser)


def run(args: Namespace) -> int:
    if args.out:
        from pivot_analysis.report.out_files import ANALYZE  # Jinja is slow to load
        from pivot_analysis.report.out_folder import check_out_folder

        check_out_folder(args.out, ANALYZE, args.data)
    screen = Screen(brief=not (args.verbose or args.json))
    with screen.progress() as report:
        analysis = analyze_corpus(
            args.data if len(args.data) > 1 else args.data[0],
            ngrams=args.ngrams,
            predictions=args.predictions,
            seed=args.seed,
            progress=report,
            **flags.keywords(args, MethodOptions),
            **flags.keywords(args, CorpusOptions),
        )
        if args.out:
            report("Writing the report and the tables")
            analysis.save(args.out)
    if args.json:
        print_json(analysis.to_dict(args.top))
    else:
        screen.answer(analysis.answer)
        _summarise(screen, analysis, args.top)
        screen.ending(analysis.signature, args.out and args.out / "report.html")
    # Rows that were asked for take no room from the warnings.
    screen.brief &= args.top is None
    screen.notes(analysis.readings, analysis.warnings, analysis.predictions["classifier"].nunique())
    return 0


def _summarise(screen: Screen, analysis: Analysis, top: int | None) -> None:
    splits = ", ".join(f"{name} {size:,}" for name, size in analysis.sizes.sum().items())
    classes = listing(analysis.classes, 4 if screen.brief else SHOWN_CLASSES)
    screen.line()
    screen.line(f"{analysis.rows:,} rows ({splits}); classes {classes}")
    _pivots(screen, analysis, top)
    _accuracy(screen, analysis)
    if screen.brief:
        _predictions_in_brief(screen, analysis)
    else:
        _predictions(screen, analysis)
        _checks(screen, analysis)


def _checks(screen: Screen, analysis: Analysis) -> None:
    screen.heading("Recall by precision bin")
    histogram = analysis.histogram
    bars = histogram.groupby("class", sort=False)["recall"].agg(list)
    full, empty = list(screen.glyphs("█·", "#."))
    control = histogram.groupby("bin")["shuffled"].mean()
    screen.table(
        ["class", *(f"{low:.1f}-{low + 0.1:.1f}" for low in control.index)],
        (
            [name, *(f"{full * round(6 * r):{empty}<6} {r:4.0%}" for r in recalls)]
            for name, recalls in [*bars.iloc[:SHOWN_CLASSES].items(), ("(shuffled)", control)]
        ),
    )
    health = analysis.health
    screen.heading("Leaks and duplicates")
    screen.line(
        f"  duplicate rows: {sum(health['duplicates'].values()):,}; "
        f"test rows seen in train or dev: {health['sizes']['test'] - health['unseen']['test']:,}"
    )
    screen.line(
        f"  sentences under two labels: {health['conflicting']:,}; give-away tokens: "
        f"{listing((token['word'] for token in health['give_away']), 5) or 'none'}"
    )


def _pivots(screen: Screen, analysis: Analysis, top: int | None) -> None:
    pivots = analysis.pivots
    significant = pivots["significant"] & pivots["in_lexicon"]
    screen.heading(
        f"{analysis.pivot_count:,} pivots at p0 = {analysis.p0:g}, f0 = {analysis.f0} "
        f"({significant.sum():,} significant)"
    )
    # A role is shown if it has a significant word, or if no role has.
    leading = pivots[pivots["significant"] | ~pivots["significant"].any()]
    roles = [role for role in ROLES if (leading["role"] == role).any()]
    if screen.brief and top is None:
        _words(screen, leading[leading["in_lexicon"]], leading[~leading["in_lexicon"]])
        return
    size = max(SHOWN_PIVOTS // len(analysis.classes) // min(max(len(roles), 1), 2), 1)
    for role in roles if top != 0 else ():
        shown = analysis.top(top or size, role)
        names = shown["class"].where(~shown["class"].duplicated(), "")
        rows = []
        for name, row in zip(names, shown.to_dict("records"), strict=True):
            share = Number(row["precision"], ".3f", row["low"], row["high"])
            evidence = [str(share), share.interval, f"{row['count']:,}"]
            word = row["word"] if row["in_lexicon"] else f"({row['word']})"
            rows.append([name, word, *evidence, show(row["style_probability"], ".0%")])
        screen.heading(_TITLES[role])
        screen.table(["class", "word", "precision", "95% interval", "count", "style"], rows, left=2)
    if top != 0 and not pivots["in_lexicon"].all():
        screen.line("  A word in brackets is significant, but no pivot at these thresholds.")


def _words(screen: Screen, pivots: DataFrame, left_out: DataFrame) -> None:
    """A line of the strongest pivots for each role and class."""
    groups = {
        f"{_TITLES[role]}, {short(name, 20)}": words
        for role in ROLES
        for name, words in pivots[pivots["role"] == role].groupby("class", sort=False)["word"]
    }
    shown = dict(list(groups.items())[:SHOWN_LINES])
    if len(left_out):
        shown["Significant, not pivots"] = left_out["word"]
    width = max(map(len, shown), default=0)
    for label, words in shown.items():
        listed = textwrap.shorten(
            ", ".join(map(short, words[:WIDTH])), WIDTH - width - 4, placeholder=" ..."
        )
        screen.line(f"  {label:{width}}  {listed}")
    if len(groups) > SHOWN_LINES:
        screen.line(f"  and {len(groups) - SHOWN_LINES:,} more groups with --verbose")


def _predictions_in_brief(screen: Screen, analysis: Analysis) -> None:
    scores = analysis.predictions.groupby("classifier", sort=False)["accuracy"]
    if len(scores):
        screen.heading("Accuracy by kind of example")
        rows = ([str(name), *(show(share, ".1%") for share in own)] for name, own in scores)
        screen.table(["classifier", *analysis.predictions["kind"].unique()], rows)


def _predictions(screen: Screen, analysis: Analysis) -> None:
    for name, kinds in analysis.predictions.groupby("classifier", sort=False):
        screen.heading(f"Accuracy of {name} by kind of example")
        rows = []
        for row in kinds.to_dict("records"):
            share = Number(row["accuracy"], ".1%", row["low"], row["high"])
            rows.append([row["kind"], f"{row['rows']:,}", str(share), share.interval])
        screen.table(["kind", "rows", "accuracy", "95% interval"], rows)
    for (a, b), kinds in analysis.comparisons.groupby(["a", "b"], sort=False):
        screen.heading(f"{a} minus {b}")
        rows = []
        for row in kinds.to_dict("records"):
            gap = Number(row["difference"], "+.1%", row["low"], row["high"])
            rows.append([row["kind"], str(gap), gap.interval, show_p(row["p"])])
        screen.table(["kind", "difference", "95% interval", "test"], rows)


def _accuracy(screen: Screen, analysis: Analysis) -> None:
    scores = analysis.accuracy.to_dict("index")
    test, control = scores["test"], scores["shuffled_labels"]
    accuracy = Number(test["accuracy"], ".1%", test["low"], test["high"])
    if not accuracy.interval:
        screen.heading(f"Balanced test accuracy {accuracy} (withheld: see the warning)")
        return
    screen.heading(f"Balanced test accuracy {accuracy} (95% interval {accuracy.interval})")
    screen.line(f"  right {test['right']:.1%}, tied {test['tied']:.1%}, wrong {test['wrong']:.1%}")
    screen.line(
        f"  chance {1 / len(analysis.classes):.1%}; shuffled labels {control['accuracy']:.1%}, "
        f"from {control['pivots']:,} false pivots"
    )
    if not screen.brief and scores["unknown_pivots"]["pivots"] < analysis.pivot_count:
        alone = (f"{role} {show(scores[f'{role}_pivots']['accuracy'], '.1%')}" for role in ROLES)
        screen.line(f"  from the pivots of one role alone: {', '.join(alone)}")
