"""Finding a pretrained model by name or folder, and identifying it by its files."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pivot_analysis.errors import PivotError
from pivot_analysis.evaluation.options import (
    ENCODER,
    LANGUAGE_MODEL,
    NLI_MODEL,
    SENTIMENT_MODEL,
    STS_MODEL,
)

REVISIONS = {
    ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    LANGUAGE_MODEL: "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    SENTIMENT_MODEL: "714eb0fa89d2f80546fda750413ed43d93601a13",
    STS_MODEL: "d576534b67143e2c70ee9966d7fdbf5835728d13",
    NLI_MODEL: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
}
"""The commits of the default models, for which the shipped fits were made."""
_FILES = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]
_FILES += ["modules.json", "sentence_bert_config.json", "[1-9]_*/*"]
_PROMPTS = "config_sentence_transformers.json"
_PROBE_SECONDS = 8


class ModelUnavailableError(PivotError):
    """A pretrained model could not be found or loaded. No other model takes its place."""

    def __init__(self, name: str, cause: object) -> None:
        reason = (str(cause).strip().splitlines() or [type(cause).__name__])[0]
        super().__init__(
            f"The model {name!r} cannot be loaded: {reason.rstrip('.')}. Connect to the network "
            "once, give the folder of a downloaded copy, or choose the scorers 'local', which "
            "need no download."
        )
        self.transient = isinstance(cause, BaseException) and _is_transient(cause)


def _is_transient(error: BaseException | None) -> bool:
    """Whether a download met a rate limit, a server error, a time-out or a broken connection."""
    if error is None:
        return False
    status = getattr(getattr(error, "response", None), "status_code", 0)
    cut_short = any(word in type(error).__name__ for word in ("Timeout", "Protocol", "Read"))
    return status == 429 or status >= 500 or cut_short or _is_transient(error.__cause__)


@dataclass(frozen=True)
class Model:
    """A model on disk."""

    name: str
    folder: Path
    weights_digest: str
    """The same whether the model was given by name or as a folder."""
    digest: str
    """Also covers its configuration, its tokenizer and any further layers."""

    @property
    def labels(self) -> list[str]:
        """A classifier's names for its outputs, in their order. Two default names are not saved."""
        names = self.config().get("id2label") or {0: "LABEL_0", 1: "LABEL_1"}
        return [str(names[key]) for key in sorted(names, key=int)]

    def config(self, file: str = "config.json") -> Any:
        """One of the model's JSON files, or an empty dict if it has none of that name."""
        path = self.folder / file
        try:
            return json.loads(path.read_bytes()) if path.is_file() else {}
        except ValueError as error:
            raise ModelUnavailableError(self.name, f"{file} is not JSON") from error


def find_model(name: str) -> Model:
    """Look in a folder, then in the Hugging Face cache, and only then on the network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith(".") or name.count("/") > 1:
            raise ModelUnavailableError(name, "there is no such folder")
        folder = _snapshot(name)
    weights = sorted(folder.glob("*.safetensors"))
    if not weights or not (folder / "config.json").is_file():
        raise ModelUnavailableError(
            name, "it needs config.json and safetensors weights (pickled weights are not read)"
        )
    digest = file_digest(*weights)
    if name in REVISIONS and folder.name == REVISIONS[name]:
        return Model(name, folder, digest, digest)
    others = {path for pattern in (*_FILES, _PROMPTS) for path in folder.glob(pattern)}
    rest = sorted(path for path in others - set(weights) if path.is_file())
    return Model(name, folder, digest, f"{digest}-{file_digest(*rest)}")


def file_digest(*paths: Path) -> str:
    """Twelve hex digits of the SHA-256 of the files' contents."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()[:12]


def _snapshot(name: str) -> Path:
    from huggingface_hub import HfApi, snapshot_download

    revision = REVISIONS.get(name)
    files = _FILES if revision else [*_FILES, _PROMPTS]
    with suppress(OSError, ValueError):  # It is not cached, or only in part.
        cached = snapshot_download(
            name, revision=revision, allow_patterns=files, local_files_only=True
        )
        if any(Path(cached).glob("*.safetensors")):
            return Path(cached)
    try:
        # Without a network, the download itself would retry for minutes.
        HfApi().model_info(name, timeout=_PROBE_SECONDS)
        return Path(snapshot_download(name, revision=revision, allow_patterns=files))
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        raise ModelUnavailableError(name, error) from error
