"""Which NVIDIA GPUs a machine has, whether or not torch can use them. It does not import torch."""

import os
import subprocess


def installed_gpus() -> list[str]:
    """The names of the GPUs that the driver lists. Empty if CUDA_VISIBLE_DEVICES hides them."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return []
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        return subprocess.check_output(command, text=True, timeout=30).splitlines()
    except (OSError, subprocess.SubprocessError):
        return []
