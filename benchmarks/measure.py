"""Timing whole processes. Nothing heavy is imported: a child's peak memory starts at ours."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class BenchmarkError(Exception):
    """A timed process failed."""


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    """The peak resident memory of the process, or of the largest one it waited for."""
    output: str

    @property
    def report(self) -> dict[str, Any]:
        return json.loads(self.output)

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def python(*arguments: str | int | Path) -> Run:
    """Run Python with `arguments`, from start-up to exit."""
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise BenchmarkError(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        run = Run(seconds, peak / 1e9, output.read())
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{run}, {cpu:.1f} s of CPU: {' '.join(command[1:])}", file=sys.stderr)
    return run


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
