"""`pivots analyze DATA`: the words that give a corpus's labels away."""

from argparse import ArgumentParser, Namespace

from pivot_analysis.api.analysis import Analysis, analyze_corpus
from pivot_analysis.api.method import MethodOptions
from pivot_analysis.cli import flags
from pivot_analysis.cli.terminal import Screen, print_json, print_readings, print_warnings, progress
from pivot_analysis.inputs.options import CorpusOptions
from pivot_analysis.messages import listing, show_p
from pivot_analysis.options import whole_number
from pivot_analysis.pivots.roles import ROLES
from pivot_analysis.report.formats import Number, show

SHOWN_PIVOTS = 20
SHOWN_CLASSES = 12
_TITLES = {"style": "Style words", "content": "Topic words", "unknown": "Role unknown"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="+", help=flags.DATA_HELP)
    flags.add_output_arguments(parser)
    parser.add_argument(
        "--top",
        metavar="N",
        type=whole_number,
        help="pivots to print for each class and role (default: up to 10, and all with --json)",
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
    with progress() as report:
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
    print_readings(analysis.readings)
    if args.json:
        print_json(analysis.to_dict(args.top))
    else:
        screen = Screen()
        _summarise(screen, analysis, args.top)
        if args.out:
            screen.line(f"Report: {args.out / 'report.html'}")
    print_warnings(analysis.warnings)
    return 0


def _summarise(screen: Screen, analysis: Analysis, top: int | None) -> None:
    splits = ", ".join(f"{name} {size:,}" for name, size in analysis.sizes.sum().items())
    screen.line(f"{analysis.rows:,} rows ({splits}); classes {listing(analysis.classes)}")
    _pivots(screen, analysis, top)
    _accuracy(screen, analysis)
    _predictions(screen, analysis)
    screen.heading("Recall by precision bin")
    histogram = analysis.histogram
    bars = histogram.groupby("class", sort=False)["recall"].agg(list)
    control = histogram.groupby("bin")["shuffled"].mean()
    screen.table(
        ["class", *(f"{low:.1f}-{low + 0.1:.1f}" for low in control.index)],
        (
            [name, *(f"{screen.bar(r, 6)} {r:4.0%}" for r in recalls)]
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
    screen.line()
    screen.line(f"Signature: {analysis.signature}", "dim")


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
    size = max(SHOWN_PIVOTS // len(analysis.classes) // min(max(len(roles), 1), 2), 1)
    for role in roles if top != 0 else ():
        shown = analysis.top(top or size, role)
        names = shown["class"].where(~shown["class"].duplicated(), "")
        rows = []
        for name, row in zip(names, shown.to_dict("records"), strict=True):
            share = Number(row["precision"], ".3f", row["low"], row["high"])
            evidence = [str(share), share.interval, f"{row['count']:,}"]
            rows.append([name, row["word"], *evidence, show(row["style_probability"], ".0%")])
        screen.heading(_TITLES[role])
        screen.table(["class", "word", "precision", "95% interval", "count", "style"], rows, left=2)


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
    if scores["unknown_pivots"]["pivots"] < analysis.pivot_count:
        alone = (f"{role} {show(scores[f'{role}_pivots']['accuracy'], '.1%')}" for role in ROLES)
        screen.line(f"  from the pivots of one role alone: {', '.join(alone)}")
