"""Putting a dataset's pretrained models into the Hugging Face cache."""

from collections.abc import Iterable

from pivot_analysis.evaluation.scorers.hub import ModelUnavailableError, find_model
from pivot_analysis.storage import StrPath
from pivot_analysis.workflow.evaluation import ModelRecord


def download_models(names: Iterable[str], path: StrPath) -> list[str]:
    """Write a `ModelRecord`. Returns why any model is unavailable."""
    found, missing, transient = {}, {}, False
    for name in names:
        try:
            found[name] = find_model(name).digest
        except ModelUnavailableError as error:
            missing[name] = str(error)
            transient |= error.transient
    ModelRecord(found, missing, transient).save(path)
    return list(missing.values())
