"""Choose the torch device, and make runs on it repeatable."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext

import torch

from pivot_analysis.errors import InputError

DEVICES = ("auto", "cpu", "cuda")


def choose_device(name: str = "auto") -> torch.device:
    """Resolve `auto`, `cpu` or `cuda`. Asking for a missing GPU is an error, never a fallback."""
    if name not in DEVICES:
        raise InputError(f"device must be one of {', '.join(DEVICES)}, not {name!r}")
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        cause = "torch finds no GPU" if torch.version.cuda else "this torch is built without CUDA"
        raise InputError(f"device is 'cuda', but {cause}. Set device to 'auto' or 'cpu'.")
    if os.environ.get("SLURM_JOB_GPUS") or os.environ.get("SLURM_STEP_GPUS"):
        print(
            "Warning: this job holds a GPU that torch cannot use. Under conda, set conda_cuda.",
            file=sys.stderr,
        )
    return torch.device("cpu")


def describe_device(device: torch.device) -> str:
    """The device as it is recorded beside results: `cpu`, or `cuda (<model>)`."""
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "cpu"


def autocast(device: torch.device) -> AbstractContextManager[object]:
    """Mixed precision on GPUs with native bfloat16, which needs no loss scaling; else float32."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", dtype=torch.bfloat16)
    return nullcontext()


def seed_torch(seed: int, device: torch.device) -> None:
    """Seed torch. On a GPU, also ask for kernels that add in a fixed order."""
    torch.manual_seed(seed)
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
