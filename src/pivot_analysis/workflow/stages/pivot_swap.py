"""The pivot-swap stage."""

from collections.abc import Mapping
from typing import Any

from pivot_analysis.audit.swap_experiment import run_swap
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.storage import StrPath, read_frame, write_frame


def swap_dataset(
    corpus: StrPath,
    released: StrPath,
    settings: Mapping[str, Any],
    seed: int,
    pairs_path: StrPath,
    success_path: StrPath,
) -> None:
    """Write the baseline's pairs and its success rates."""
    pairs, success = run_swap(Corpus.load(corpus), read_frame(released), settings, seed)
    write_frame(pairs_path, pairs)
    write_frame(success_path, success)
