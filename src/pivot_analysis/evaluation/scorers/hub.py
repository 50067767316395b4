"""Finding a pretrained model by name or folder. transformers downloads and loads its files."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pivot_analysis.errors import PivotError

REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "distilbert/distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": (
        "714eb0fa89d2f80546fda750413ed43d93601a13"
    ),
    "sentence-transformers/LaBSE": "836121a0533e5664b21c7aacc5d22951f2b8b25b",
    "cross-encoder/stsb-roberta-base": "d576534b67143e2c70ee9966d7fdbf5835728d13",
    "cross-encoder/nli-MiniLM2-L6-H768": "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
}
"""The commits of the models for which the shipped fits were made."""


class ModelUnavailableError(PivotError):
    """A pretrained model could not be found or loaded. No other model takes its place."""

    def __init__(self, name: str, cause: Exception | str) -> None:
        errors = list(_chain(cause)) if isinstance(cause, Exception) else []
        answers = [each for each in errors if getattr(each, "response", None) is not None]
        reason = " ".join(str(answers[0] if answers else cause).split())
        super().__init__(f"The model {name!r} cannot be loaded: {reason[:600].rstrip('.')}.")
        statuses = [getattr(each, "response").status_code for each in answers]  # noqa: B009
        timed_out = any("Timeout" in type(each).__name__ for each in errors)
        self.transient = timed_out or any(code == 429 or code >= 500 for code in statuses)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error and its causes. The hub's own answer is often among those."""
    while error is not None:
        yield error
        error = error.__cause__


@dataclass(frozen=True)
class Model:
    """A model's `folder`, which for one from the hub is the snapshot of its `commit`."""

    name: str
    folder: Path
    commit: str | None = None

    @property
    def location(self) -> tuple[str, dict[str, Any]]:
        """The first argument of `from_pretrained`, and its keywords."""
        return (self.name, {"revision": self.commit}) if self.commit else (str(self.folder), {})

    @cached_property
    def revision(self) -> str:
        """The commit, or else a digest of the folder's files and of those of its further layers."""
        if self.commit:
            return self.commit
        paths = [*self.folder.glob("[!.]*"), *self.folder.glob("[0-9]_*/*")]
        return file_digest(*sorted(path for path in paths if path.is_file()))

    def weight_files(self) -> list[Path]:
        """Its weights, as far as they have been downloaded."""
        safe = sorted(self.folder.glob("*.safetensors"))
        return safe or sorted(self.folder.glob("pytorch_model*.bin"))

    @cached_property
    def config(self) -> dict[str, Any]:
        """What `config.json` holds."""
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise ModelUnavailableError(self.name, f"config.json: {error}") from error

    @property
    def labels(self) -> list[str]:
        """A classifier's names for its outputs, in their order."""
        count = self.config.get("num_labels", 2)
        names = self.config.get("id2label") or {i: f"LABEL_{i}" for i in range(count)}
        return [str(names[key]) for key in sorted(names, key=int)]

    @property
    def activation(self) -> str:
        """What transformers' pipeline applies to a classifier's logits."""
        problem = self.config.get("problem_type")
        if problem == "regression":
            return "none"
        is_independent = problem == "multi_label_classification" or len(self.labels) == 1
        return "sigmoid" if is_independent else "softmax"


def find_model(name: str, revision: str | None = None) -> Model:
    """A folder, or else a model of the Hugging Face hub at `revision`, its pin or its latest."""
    from huggingface_hub import hf_hub_download

    folder = Path(name).expanduser()
    if folder.is_dir():
        return Model(name, folder)
    if folder.is_absolute() or name.startswith(".") or name.count("/") > 1:
        raise ModelUnavailableError(name, "there is no such folder")
    try:
        config = hf_hub_download(name, "config.json", revision=revision or REVISIONS.get(name))
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise ModelUnavailableError(name, error) from error
    return Model(name, Path(config).parent, Path(config).parent.name)


def file_digest(*paths: Path) -> str:
    """Twelve hex digits of the SHA-256 of the files' contents."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:12]
