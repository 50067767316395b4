"""Choose the torch device, and make runs on it repeatable."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path

import torch

from pivot_analysis.classifiers.gpus import installed_gpus
from pivot_analysis.errors import InputError

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda", "mps")
_OLDER_BUILD = "install torch's cu126 build (pytorch.org/get-started)"


def _run_kernel() -> None:
    (torch.ones(2, 2, device="cuda") @ torch.ones(2, 2, device="cuda")).sum().item()


def _why_no_gpu() -> tuple[bool, str] | None:
    """None if a kernel runs on a GPU. Else whether there is one, and the cause with its cure."""
    if torch.cuda.is_available():
        try:
            _run_kernel()
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            return True, (
                f"a test on the GPU failed ({cause}). If the GPU is full or busy, free it. If it "
                f"is too old for this torch, as a V100, P100 or GTX 10xx may be, {_OLDER_BUILD}"
            )
        return None
    if not (gpus := installed_gpus()):
        return False, "no GPU was found"
    if not torch.version.cuda:
        return True, (
            f"this torch is built without CUDA, and cannot use the {gpus[0]}. Install a CUDA build "
            "(pytorch.org/get-started), or under --sdm conda set conda_cuda to true"
        )
    return True, (
        f"this torch needs a driver for CUDA {torch.version.cuda}, and cannot use the {gpus[0]}. "
        f"Update the NVIDIA driver, or {_OLDER_BUILD}"
    )


def choose_device(name: str = "auto") -> torch.device:
    """Resolve one of `DEVICES`. An NVIDIA GPU is trusted only once a kernel has run on it.

    `auto` warns of a GPU that it cannot use. `cuda` without a working GPU is an error.
    """
    if name not in DEVICES:
        raise InputError(f"device must be one of {', '.join(DEVICES)}, not {name!r}")
    if name == "mps" and not torch.backends.mps.is_available():
        raise InputError("device is 'mps', but torch finds no Apple GPU. Set device to 'auto'.")
    if name in ("cpu", "mps"):
        return torch.device(name)
    if not (problem := _why_no_gpu()):
        return torch.device("cuda")
    present, cause = problem
    if name == "cuda":
        raise InputError(f"device is 'cuda', but {cause}. Set device to 'auto' to use the CPU.")
    if present:
        log.warning("The GPU goes unused: %s.", cause)
    return torch.device("cpu")


def describe_device(device: torch.device) -> str:
    """The device as it is recorded beside results: `cpu`, `mps` or `cuda (<model>)`."""
    return f"cuda ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else device.type


def has_onednn() -> bool:
    """Whether this torch and this processor can run oneDNN's layers."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return is_x86 and torch.backends.mkldnn.is_available()


@cache
def prefers_onednn() -> bool:
    """torch's default, MKL, is slow on AMD processors, and faster than oneDNN on Intel's."""
    info = Path("/proc/cpuinfo")
    return has_onednn() and not (info.exists() and b"GenuineIntel" in info.read_bytes())


@contextmanager
def fast_products(device: torch.device) -> Iterator[None]:
    """Where it is faster, have oneDNN multiply all matrices, those of the backward pass too.

    Allowing bfloat16 is what selects oneDNN. Without Intel's AMX it still computes in float32.
    oneDNN compiles and keeps a kernel for each shape, so this suits only work with few of them.
    """
    before = torch.get_float32_matmul_precision()
    if device.type == "cpu" and prefers_onednn():
        torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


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
