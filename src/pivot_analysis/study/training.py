"""The models that the workflow trained on one dataset, and how far they can be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pivot_analysis.transfer.results import FLAGS, RUNS

FEW_SENTENCES = 20_000


@dataclass(frozen=True)
class TrainedModels:
    """`runs` has each model's summary under its name in `RUNS`, and `figures` has PNG data."""

    dataset: str
    runs: Mapping[str, Mapping[str, Any]]
    checks: pd.DataFrame
    figures: Mapping[str, bytes]

    def warnings(self) -> list[str]:
        """The flags of each run, and a warning if the corpus is small."""
        found = [f"{name}: {FLAGS[f]}." for name, run in self.runs.items() for f in run["flags"]]
        if (size := next(iter(self.runs.values()))["train_sentences"]) < FEW_SENTENCES:
            found.append(
                f"With {size:,} training sentences, these runs say little about what the models "
                "can do on a corpus of the usual size."
            )
        return found

    def ranges(self) -> pd.DataFrame:
        """Each run's lowest and highest values at the checkpoints that could have been chosen."""
        eligible = self.checks[~self.checks["warmup"]]
        by_run = eligible.select_dtypes("number").groupby(eligible["run"].map(RUNS), sort=False)
        return by_run.agg(["min", "max"])
