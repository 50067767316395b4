"""Running the workflow on the demo's data, in a folder of its own."""

from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

import yaml

from pivot_analysis.demo.generate import write_demo
from pivot_analysis.errors import InputError
from pivot_analysis.storage import write_text
from pivot_analysis.workflow.launcher import run_snakemake

_HEADER = "# Written by `pivots demo`. All data here is synthetic.\n"


def write_demo_folder(folder: Path, seed: int = 0) -> None:
    """Write the generated data and a config.yaml that runs the workflow on it, in `folder`."""
    config = folder / "config.yaml"
    if config.exists() and not config.read_bytes().startswith(_HEADER.encode()):
        raise InputError(f"{folder} holds a config.yaml of your own. Choose another --out.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        settings = write_demo("generated", seed)
    settings |= {"results": ".", "seed": seed}
    write_text(config, _HEADER + yaml.safe_dump(settings, sort_keys=False))


def run_demo(folder: Path, seed: int = 0, snakemake_flags: Sequence[str] = ()) -> int:
    """Run the demo in `folder`, and return Snakemake's exit status."""
    write_demo_folder(folder, seed)
    return run_snakemake(["--directory", str(folder.resolve()), *snakemake_flags])
