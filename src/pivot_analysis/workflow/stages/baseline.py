"""The `baseline` stage: train one baseline on one dataset."""

from collections.abc import Mapping
from typing import Any

from pivot_analysis.classifiers.fit import fit_baseline
from pivot_analysis.classifiers.settings import get_settings
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.storage import StrPath, write_frame, write_versioned

FORMAT_VERSION = 1


def baseline(
    corpus: StrPath,
    settings: Mapping[str, Any],
    device: str,
    seed: int,
    outputs: Mapping[str, StrPath],
) -> None:
    """Write the `predictions`, the `record` of the run and, if it is named, the `weights`."""
    fit = fit_baseline(Corpus.load(corpus), get_settings(**settings), device, seed)
    write_frame(outputs["predictions"], fit.prediction_table())
    if "weights" in outputs:
        write_frame(outputs["weights"], fit.weight_table())
    write_versioned(outputs["record"], "baseline", FORMAT_VERSION, fit.record)
