"""The `transfer_train` stage: one run of CG or CA on one dataset."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pivot_analysis.classifiers.device import choose_device
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.storage import StrPath, write_frame
from pivot_analysis.transfer import training
from pivot_analysis.transfer.results import write_outputs, write_summary
from pivot_analysis.transfer.run import run_transfer
from pivot_analysis.transfer.settings import ABLATION, get_settings
from pivot_analysis.workflow.digest import code_digest
from pivot_analysis.workflow.job import announce


def transfer_train(
    corpus: StrPath, config: Mapping[str, Any], device: str, seed: int, folder: Path
) -> None:
    """Write a run's files into `folder`, which is named after the run.

    Checkpoints go to `checkpoints` beside that folder, where Snakemake never deletes them. They are
    kept by a digest of the training code, so that those of other code are never resumed.
    """
    size, overrides = config["size"], config["overrides"]
    settings = get_settings(config["model"], size, **{"seed": seed} | overrides)
    if folder.name == ABLATION:
        settings = replace(settings, style_weight=0.0)
    run = run_transfer(
        Corpus.load(corpus),
        settings,
        folder.parent / "checkpoints" / code_digest(Path(training.__file__)),
        choose_device(device),
        say=lambda line: announce(f"{folder.parent.name} {folder.name}: {line}"),
    )
    run.rewriter.save(folder / "model")
    write_outputs(folder / "outputs.tsv", run.pairs)
    write_frame(folder / "checks.parquet", run.checks)
    write_frame(folder / "dev_outputs.parquet", run.dev_outputs)
    asked = {"run": folder.name, "size": size, "overrides": overrides}
    write_summary(folder / "summary.json", asked | run.summary)
