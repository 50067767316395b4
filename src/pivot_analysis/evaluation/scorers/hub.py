"""Finding a pretrained model by name or folder, and identifying it by its weights."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pivot_analysis.errors import PivotError
from pivot_analysis.evaluation.plan import write_models
from pivot_analysis.storage import StrPath

_FILES = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "model*.safetensors*"]
_FILES += ["1_Pooling/config.json", "modules.json", "sentence_bert_config.json"]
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


@dataclass(frozen=True)
class Model:
    """A model on disk. `digest` is the same whether it was given by name or as a folder."""

    name: str
    folder: Path
    digest: str


def find_model(name: str) -> Model:
    """Look in a folder, then in the Hugging Face cache, and only then on the network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or name.startswith(".") or name.count("/") > 1:
            raise ModelUnavailableError(name, "there is no such folder")
        folder = _cached(name) or _download(name)
    weights = sorted(folder.glob("*.safetensors"))
    if not weights or not (folder / "config.json").is_file():
        raise ModelUnavailableError(
            name, "it needs config.json and safetensors weights (pickled weights are not read)"
        )
    return Model(name, folder, file_digest(*weights))


def fetch_models(names: Iterable[str], record: StrPath) -> list[str]:
    """Put the models into the Hugging Face cache. Returns why any could not be had."""
    found, missing = {}, {}
    for name in names:
        try:
            found[name] = find_model(name).digest
        except ModelUnavailableError as error:
            missing[name] = str(error)
    write_models(record, found, missing)
    return list(missing.values())


def file_digest(*paths: Path) -> str:
    """Twelve hex digits of the SHA-256 of the files' contents."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                digest.update(block)
    return digest.hexdigest()[:12]


def _cached(name: str) -> Path | None:
    """The cached copy, unless a download was cut short before its weights or tokenizer came."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError as error:
        raise ModelUnavailableError(name, error) from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    tokenizers = ("tokenizer.json", "vocab.*", "*.model")
    complete = any(folder.glob("*.safetensors")) and any(any(folder.glob(p)) for p in tokenizers)
    return folder if complete else None


def _download(name: str) -> Path:
    from huggingface_hub import HfApi, snapshot_download

    try:
        HfApi().model_info(name, timeout=_PROBE_SECONDS)  # a download would retry for minutes
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise ModelUnavailableError(name, error) from error
