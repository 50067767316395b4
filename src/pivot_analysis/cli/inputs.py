"""The arguments that `analyze`, `audit` and `evaluate` share, and what they turn into."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from os.path import lexists
from pathlib import Path
from typing import Any

from pivot_analysis.corpus.tokenize import TOKENIZERS
from pivot_analysis.errors import InputError
from pivot_analysis.inputs.corpus import LoadedCorpus, load_corpus
from pivot_analysis.inputs.layout import whole_characters
from pivot_analysis.inputs.source import plain_name
from pivot_analysis.inputs.systems import files_named
from pivot_analysis.messages import quoted
from pivot_analysis.pivots.protocol import CHOICES, PROTOCOLS

DATA_HELP = (
    "a labelled table (CSV, TSV, JSON, JSON Lines, Parquet, xlsx or fastText, gzipped or not; - is "
    "standard input), a folder of {train,dev,test}.<class> files, or one file per class"
)
_SWITCHES = {"true": True, "false": False}


def add_output_arguments(parser: ArgumentParser) -> None:
    """`--out`, `--json` and `--seed`."""
    parser.add_argument("--out", metavar="DIR", type=Path, help="write a report and tables here")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a summary")
    parser.add_argument("--seed", metavar="N", type=whole_number, default=0, help="default: 0")


def add_corpus_arguments(parser: ArgumentParser) -> None:
    """The flags that say how to read labelled data. See `corpus_options`."""
    group = parser.add_argument_group("reading labelled data (columns by name or by number)")
    group.add_argument("--text-column", metavar="C", help="default: found by name or content")
    group.add_argument("--label-column", metavar="C", help="default: found by name or content")
    group.add_argument("--split-column", metavar="C", help="says train, dev or test")
    group.add_argument("--id-column", metavar="C", help="kept in per-example tables")
    group.add_argument(
        "--classes", metavar="A,B", type=_names, help="keep only these classes, in this order"
    )
    group.add_argument("--encoding", metavar="NAME", help="default: UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook (default: the largest)")


def add_system_arguments(parser: ArgumentParser, *, train_required: bool = True) -> None:
    """`--train DATA`, `NAME=FILE ...` and their flags. See `read_train` and `system_specs`."""
    parser.add_argument(
        "systems",
        metavar="NAME=FILE",
        nargs="+",
        help="a system's table with source, output and optionally target; NAME=A,B or a quoted "
        "pattern for several files; NAME=SOURCES:OUTPUTS for files that match line by line",
    )
    parser.add_argument("--train", metavar="DATA", required=train_required, help=DATA_HELP)
    add_corpus_arguments(parser)
    group = parser.add_argument_group("reading outputs")
    group.add_argument("--source", metavar="FILE", help="the sources, for files of outputs only")
    group.add_argument("--target", metavar="CLASS", help="the target of pairs that name none")
    group.add_argument(
        "--labels",
        metavar="0=A,1=B",
        type=_mapping,
        help="which training class each class in the output files is",
    )
    for role in ("source", "output", "target"):
        group.add_argument(f"--{role}-column", metavar="C", help="default: found by name")


def add_method_arguments(parser: ArgumentParser) -> None:
    """The flags that say how to mine pivots. See `method_options`."""
    group = parser.add_argument_group("method")
    group.add_argument("--p0", metavar="X", type=float, help="precision threshold (default: tuned)")
    group.add_argument(
        "--f0", metavar="N", type=whole_number, help="frequency threshold (default: tuned)"
    )
    group.add_argument("--tokenizer", choices=sorted(TOKENIZERS), help="default: the protocol's")
    group.add_argument(
        "--stop-words",
        metavar="LIST",
        help="words that cannot be pivots: english, authors, none, or a file with one a line",
    )
    group.add_argument(
        "--protocol", choices=list(PROTOCOLS), default="paper", help="default: paper"
    )
    group.add_argument("--balance", choices=CHOICES["balance"], help="default: weight")
    group.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=_mapping,
        action="append",
        default=[],
        help=f"change one setting of the protocol: {', '.join(CHOICES)}",
    )


def corpus_options(args: Namespace) -> dict[str, Any]:
    """Keyword arguments of `load_corpus`."""
    names = ("text_column", "label_column", "split_column", "classes", "encoding", "sheet", "seed")
    return {name: getattr(args, name) for name in names}


def system_options(args: Namespace) -> dict[str, Any]:
    """Keyword arguments of `load_system`, but for the encoding."""
    names = ("target", "labels", "source_column", "output_column", "target_column", "id_column")
    return {"sources": args.source, **{name: getattr(args, name) for name in names}}


def method_options(args: Namespace) -> dict[str, Any]:
    """Keyword arguments of `analyze_corpus` and `audit_systems`."""
    names = ("p0", "f0", "tokenizer", "stop_words", "protocol", "balance")
    settings = {k: _SWITCHES.get(v.lower(), v) for each in args.set for k, v in each.items()}
    return {"settings": settings, **{name: getattr(args, name) for name in names}}


def system_specs(args: Namespace) -> dict[str, str]:
    """Each system's name and files. A bare FILE is named after itself."""
    specs: dict[str, str] = {}
    for argument in args.systems:
        name, equals, spec = argument.partition("=")
        if not equals or (lexists(argument) and not lexists(spec)):
            name, spec = Path(plain_name(argument)).stem, argument
        name = whole_characters(name.strip())
        if not name or not spec:
            raise InputError(f"{quoted(argument)}: write a system as NAME=FILE.")
        if name in specs:
            raise InputError(
                f"Two systems are named {quoted(name)}. Name each its own, as NAME=FILE, or give "
                "one system several files as NAME=A,B."
            )
        specs[name] = spec
    if [args.train, args.source, *specs.values()].count("-") > 1:
        raise InputError("Standard input (-) can be read only once.")
    return specs


def input_files(args: Namespace) -> list[Path]:
    """Every file that the arguments of `add_system_arguments` name."""
    specs = [args.train, args.source, *system_specs(args).values()]
    parts = (part for spec in specs if spec for part in (spec, *spec.split(":")) if part)
    return [Path(file) for part in parts for file in files_named(part)]


def read_train(args: Namespace, **options: Any) -> LoadedCorpus:
    """The corpus that `--train` names. `options` go to `load_corpus`."""
    return load_corpus(files_named(args.train), **{**corpus_options(args), **options})


def whole_number(text: str) -> int:
    """An argument that counts from 0."""
    if not text.isdecimal() or len(text) > 18:
        raise ArgumentTypeError(f"{quoted(text)} is not a whole number from 0 up")
    return int(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _mapping(text: str) -> dict[str, str]:
    items = [item.partition("=") for item in text.split(",")]
    if not all(key.strip() and value.strip() for key, _, value in items):
        raise ArgumentTypeError(f"{quoted(text)} is not of the form KEY=VALUE")
    return {key.strip(): value.strip() for key, _, value in items}
