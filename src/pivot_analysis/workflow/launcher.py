"""Running the workflow that ships with the package."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pivot_analysis.errors import PivotError

_HERE = Path(__file__).resolve().parent


def workflow_folder() -> Path:
    """Where the Snakefile is: inside an installed package, or at the top of a checkout."""
    for folder in (_HERE / "bundled", _HERE.parents[2]):
        if (folder / "Snakefile").is_file():
            return folder
    raise PivotError("The workflow's files are missing. Reinstall pivot-analysis.")


def _with_shipped_profile(arguments: Sequence[str]) -> list[str]:
    """Let `--profile slurm` or `--profile profiles/slurm` name the shipped one from any folder."""
    words = [w for a in arguments for w in (a.split("=", 1) if a.startswith("--profile=") else [a])]
    for index, word in enumerate(words[1:], start=1):
        shipped = workflow_folder() / "profiles" / word.removeprefix("profiles/")
        if words[index - 1] == "--profile" and shipped.is_dir() and not Path(word).exists():
            words[index] = str(shipped)
    return words


def run_snakemake(arguments: Sequence[str]) -> int:
    """Run Snakemake in the current folder, on all cores unless told otherwise."""
    limits = ("--cores", "-c", "--jobs", "-j", "--profile")
    cores = [] if any(word.startswith(limits) for word in arguments) else ["--cores", "all"]
    # A process of its own, since Snakemake's Python API ignores profiles.
    command = [sys.executable, "-m", "snakemake", *cores]
    command += ["--snakefile", str(workflow_folder() / "Snakefile")]
    with subprocess.Popen([*command, *_with_shipped_profile(arguments)]) as process:
        # Ctrl-C reaches Snakemake by itself, and it needs time to clean up.
        handlers = {
            signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN),
            signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: process.terminate()),
        }
        try:
            return process.wait()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
