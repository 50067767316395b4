"""Agreement with people across tasks, and the fits that ship."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pivot_analysis.datasets.registry import Registry
from pivot_analysis.evaluation.human.across_tasks import task_agreement
from pivot_analysis.evaluation.scorers import content
from pivot_analysis.spreadsheet import write_csv
from pivot_analysis.storage import (
    StrPath,
    atomic_path,
    read_frame,
    read_versioned,
    write_frame,
    write_versioned,
)
from pivot_analysis.workflow.evaluation import RATED_SCORES


def measure_tasks(
    folders: Sequence[StrPath], registry: Registry, seed: int, folder: StrPath
) -> None:
    """Write the tables of `task_agreement`, `fits/`, `blend.json` and `scorers.json`."""
    rated, cheats = (
        pd.concat(
            [read_frame(Path(each, f"{name}.parquet")) for each in folders], ignore_index=True
        )
        for name in ("rated", "cheats")
    )
    facts = [read_versioned(Path(each, "scorers.json"), *RATED_SCORES) for each in folders]
    recipes, corpora = (
        {k: v for f in facts for k, v in f[key].items()} for key in ("recipes", "corpora")
    )
    found = task_agreement(rated, cheats, registry.rated_sets, recipes, corpora, seed)
    with atomic_path(folder) as partial:
        for name, table in found.tables.items():
            write_frame(partial / f"{name}.parquet", table)
            write_csv(partial / f"{name}.csv", table, "%.6g")
        for name, fit in found.fits.items():
            fit.save(partial / "fits" / f"{name}.json")
        if found.blend:
            write_versioned(
                partial / "blend.json", content.FORMAT, content.FORMAT_VERSION, found.blend
            )
        merged = {"recipes": recipes, "corpora": corpora, "warnings": facts[0]["warnings"]}
        write_versioned(partial / "scorers.json", *RATED_SCORES, merged)
