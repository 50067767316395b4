"""The flags that choose scorers, which `evaluate` and `preferences fit` share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pivot_analysis.evaluation.settings import ENCODER, LANGUAGE_MODEL, MASKS, SCORER_SETS


def add_scorer_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scorers (a MODEL is a Hugging Face name or a folder)")
    group.add_argument(
        "--scorers",
        choices=SCORER_SETS,
        default="pretrained",
        help="pretrained (the default) downloads two small models; local needs none; sentiment "
        "adds a classifier of negative and positive",
    )
    group.add_argument("--encoder", metavar="MODEL", help=f"for similarity, in place of {ENCODER}")
    group.add_argument("--language-model", metavar="MODEL", help=f"in place of {LANGUAGE_MODEL}")
    group.add_argument("--style-model", metavar="MODEL", help="a classifier of your classes")
    group.add_argument("--vectors", metavar="FILE", help="GloVe or word2vec vectors")
    group.add_argument(
        "--mask",
        choices=MASKS,
        default="none",
        help="what `sim` ignores: nothing (the default), the corpus's pivots, or --style-words",
    )
    group.add_argument(
        "--style-words", metavar="LIST", help="sentiment, archaic, or a file with one a line"
    )
    group.add_argument(
        "--protected", metavar="LIST", help="content words: never masked, and no evidence of style"
    )
    group.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def scorer_options(args: Namespace) -> dict[str, Any]:
    """Keyword arguments of `Settings`, but for the seed."""
    names = ("scorers", "encoder", "language_model", "style_model", "vectors", "mask")
    return {name: getattr(args, name) for name in (*names, "style_words", "protected", "device")}
