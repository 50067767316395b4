"""The entry point. It imports only the command that was asked for, so that each starts fast."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from pivot_analysis.errors import PivotError
from pivot_analysis.version import __version__

COMMANDS = {
    "demo": "run the whole workflow, offline, on a generated corpus",
    "run": "run the workflow in this folder; takes Snakemake's flags and targets",
    "analyze": "find the words that give away the labels of a corpus",
    "audit": "measure what transfer systems changed in their inputs",
    "evaluate": "score transfer systems on style, similarity and fluency",
    "preferences": "collect human preferences and fit the aggregate score to them",
    "rewrite": "rewrite sentences with a trained CG or CA model",
    "mirror": "export downloaded data as a mirror",
}
# These hand the arguments that they do not know to Snakemake, as `args.snakemake`.
LAUNCHERS = ("demo", "run")


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pivots", description="Pivot analysis and evaluation of text style transfer."
    )
    parser.add_argument("--version", action="version", version=f"pivot-analysis {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    chosen = arguments[0] if arguments else None
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(
            name, help=summary, description=description, allow_abbrev=False
        )
        if name == chosen:
            import_module(f"pivot_analysis.cli.{name}").add_arguments(command)
    if chosen not in LAUNCHERS:
        return parser.parse_args(arguments)
    args, rest = parser.parse_known_args(arguments)
    args.snakemake = rest
    return args


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for bad input."""
    atexit.register(gc.freeze)  # Else Python spends over a second on torch's objects as it exits.
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        return int(import_module(f"pivot_analysis.cli.{args.command}").run(args))
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Keep the flush at exit quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (PivotError, OSError) as error:
        message = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(error))
        print(f"pivots: error: {message}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
