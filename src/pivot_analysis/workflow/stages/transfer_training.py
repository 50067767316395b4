"""The `transfer_training` stage: the audit of one dataset's runs at every check."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.pivots.lexicon import Lexicon
from pivot_analysis.report.figures.training import save_training
from pivot_analysis.storage import StrPath, read_frame
from pivot_analysis.transfer.trajectory import audit_training
from pivot_analysis.workflow.methods import load_methods


def transfer_training(
    inputs: Mapping[str, Any], settings: Mapping[str, Any], seed: int, folder: StrPath
) -> None:
    """Write the table and the figures. `inputs` are those of the rule, by name."""
    checks, rewrites = (
        pd.concat(read_frame(path).assign(run=Path(path).parent.name) for path in inputs[name])
        for name in ("checks", "dev")
    )
    method = load_methods(settings, inputs["stop_words"], seed)["paper"]
    lexicon = Lexicon.load(Path(inputs["pivots"]) / "lexicon.json")
    table = audit_training(Corpus.load(inputs["corpus"]), method, lexicon, checks, rewrites)
    save_training(table.merge(read_frame(inputs["structure"]), on=["run", "step"]), folder)
