"""How much the jobs of a local run may use at once."""

import os
from contextlib import suppress
from pathlib import Path

JOBS_ON_GPU = 2
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def local_limits() -> dict[str, int]:
    """Snakemake's global resources for this machine, or for the container that it runs in."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):  # The file is missing, or says "max".
        memory = min(memory, int(_CONTAINER_LIMIT.read_text()))
    return {"processors": os.cpu_count() or 1, "mem_mb": memory // 10**6, "gpu": JOBS_ON_GPU}
