"""Finding and downloading pretrained models. The Hub here is a mock."""

from types import SimpleNamespace

import huggingface_hub
import pytest

from pivot_analysis.evaluation.options import LANGUAGE_MODEL, SCORER_SETS, ScorerOptions
from pivot_analysis.evaluation.scorers.hub import REVISIONS, find_model
from pivot_analysis.workflow.evaluation import closing_message, retry_token
from pivot_analysis.workflow.stages.download_models import download_models


def test_default_models_are_pinned(tmp_path, monkeypatch):
    asked = []
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).touch()
    monkeypatch.setattr(
        huggingface_hub, "snapshot_download", lambda _, **how: asked.append(how) or tmp_path
    )
    find_model(LANGUAGE_MODEL)
    assert [how["revision"] for how in asked] == [REVISIONS[LANGUAGE_MODEL]]
    used = {name for each in SCORER_SETS for name in ScorerOptions(each).models.values()}
    assert used == set(REVISIONS)


def refusal(status):
    error = OSError(f"HTTP {status}")
    error.response = SimpleNamespace(status_code=status)
    return error


@pytest.mark.parametrize(
    ("error", "again"),
    [
        *[(refusal(429), True), (refusal(503), True), (TimeoutError(), True)],
        *[(refusal(404), False), (ConnectionError(), False)],
    ],
)
def test_only_a_passing_fault_makes_the_next_run_download_again(
    error, again, tmp_path, monkeypatch
):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", fail)
    record = tmp_path / "models.json"
    download_models(["nobody/nothing"], record)
    token = retry_token(record)
    assert token == again and ("the same command" in closing_message([record])) == again
    download_models([], record)
    assert retry_token(record) == token
