"""The first lines of a run: its editions, its device and how long it may take."""

import os
import subprocess
import sys
from collections.abc import Mapping

from pivot_analysis.classifiers.gpus import installed_gpus
from pivot_analysis.datasets.records import Edition

_TIME = """\
Time: on two cores, the tables take a few minutes on small corpora, and about 45 on all the paper's.
  The evaluation adds some minutes for each dataset, and the target `reproduction` skips it."""
# In a process of its own, so that Snakemake's never holds the GPU.
_PROBE = """
import sys
from pivot_analysis.classifiers.device import choose_device, describe_device
from pivot_analysis.errors import InputError
try:
    print(describe_device(choose_device(sys.argv[1])))
except InputError as error:
    print(f"none, so training will fail: {error}")
"""


def probe_device(name: str) -> str:
    """The device that this interpreter's jobs will choose. Warnings go to the terminal."""
    probe = subprocess.run([sys.executable, "-c", _PROBE, name], stdout=subprocess.PIPE, text=True)
    if (chosen := probe.stdout.strip()) != "cpu":
        return chosen or "unknown, since torch failed to start"
    reason = "the GPU cannot be used" if installed_gpus() else "no GPU was found"
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # so that no job repeats the test and the warning
    return f"cpu, since {reason}"


def opening_lines(editions: Mapping[str, Edition | None], device: str) -> str:
    """`editions` has None for each dataset whose edition this run has yet to choose."""
    names = [f"{name} ({record.edition})" if record else name for name, record in editions.items()]
    datasets = f"Datasets: {', '.join(names)}."
    if not all(editions.values()):
        datasets += "\n  A new one gets its most faithful available edition, which is shown below."
    return "\n".join([datasets, f"Device: {device.rstrip('.')}.", _TIME])
