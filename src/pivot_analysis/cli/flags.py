"""The arguments that `analyze`, `audit` and `evaluate` share, and what they turn into."""

from argparse import ArgumentError, ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import fields
from os.path import lexists
from pathlib import Path
from typing import Any

from pivot_analysis.errors import InputError
from pivot_analysis.inputs import specs
from pivot_analysis.inputs.names import plain_name, printable
from pivot_analysis.inputs.options import CorpusOptions, PairOptions
from pivot_analysis.messages import quoted
from pivot_analysis.options import option_names, whole_number

DATA_HELP = (
    "a labelled table (CSV, TSV, JSON, JSON Lines, Parquet, xlsx or fastText, packed or not; - is "
    "standard input), a folder of {train,dev,test}.<class> files, or one file per class"
)
SCORERS_TITLE = "scorers (a MODEL is a Hugging Face name or a folder)"
TRAIN_HELP = (
    f"{DATA_HELP}; or a declared corpus: yelp, shakespeare, formality, toxicity or simplicity"
)


def add_options(parser: ArgumentParser, title: str, options: Any) -> None:
    """A group of flags for the fields of an options class that `parser` does not have yet."""
    group = parser.add_argument_group(title)
    for each in fields(options):
        if "flag" in each.metadata:
            flag = dict(each.metadata["flag"])
            name = flag.pop("name", f"--{each.name.replace('_', '-')}")
            with suppress(ArgumentError):
                group.add_argument(name, dest=each.name, default=each.default, **flag)


def keywords(args: Namespace, *options: Any) -> dict[str, Any]:
    """The flags of some options classes, as keyword arguments of the Python API."""
    names = [name for each in options for name in option_names(each)]
    return {name: getattr(args, name) for name in names if name in args}


def add_corpus_arguments(parser: ArgumentParser) -> None:
    """The flags that say how to read labelled data."""
    add_options(parser, "reading labelled data (columns by name or by number)", CorpusOptions)


def add_system_arguments(parser: ArgumentParser, *, train_required: bool = True) -> None:
    """`--train DATA`, `NAME=FILE ...` and the flags that say how to read them."""
    parser.add_argument(
        "systems",
        metavar="NAME=FILE",
        nargs="+",
        help="a system's table with source, output and optionally target; NAME=A,B or a quoted "
        "pattern for several files; NAME=SOURCES:OUTPUTS for files that match line by line",
    )
    parser.add_argument("--train", metavar="DATA", required=train_required, help=TRAIN_HELP)
    add_corpus_arguments(parser)
    add_options(parser, "reading outputs", PairOptions)


def add_output_arguments(parser: ArgumentParser) -> None:
    """`--out`, `--json`, `--verbose` and `--seed`."""
    parser.add_argument("--out", metavar="DIR", type=Path, help="write a report and tables here")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a summary")
    parser.add_argument("--verbose", action="store_true", help="print every table and warning")
    parser.add_argument("--seed", metavar="N", type=whole_number, default=0, help="default: 0")


def system_specs(args: Namespace) -> dict[str, str]:
    """Each system's name and files, from `NAME=FILE`. A bare FILE is named after itself."""
    named: dict[str, str] = {}
    for argument in args.systems:
        cuts = [(argument[:i], argument[i + 1 :]) for i, c in enumerate(argument) if c == "="]
        bare = (Path(plain_name(argument)).stem, argument)
        # Both a name and a path may hold `=`, so the files that exist decide where to cut.
        files = {cut: specs.input_files([cut[1]]) for cut in [*cuts, bare] if cut[1]}
        name, spec = next((c for c in files if all(map(lexists, files[c]))), [*cuts, bare][0])
        name = printable(name.strip())
        if not name or not spec:
            raise InputError(f"{quoted(argument)}: write a system as NAME=FILE.")
        if name in named:
            raise InputError(
                f"Two systems are named {quoted(name)}. Name each its own, as NAME=FILE, or give "
                "one system several files as NAME=A,B."
            )
        named[name] = spec
    if [args.train, args.sources, *named.values()].count("-") > 1:
        raise InputError("Standard input (-) can be read only once.")
    return named


def input_files(args: Namespace) -> list[Path]:
    """Every file that the arguments of `add_system_arguments` name."""
    return specs.input_files([args.train, args.sources, *system_specs(args).values()])
