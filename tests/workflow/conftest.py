"""The workflow as users get it: built as a wheel, installed, and run outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


class Installation:
    def __init__(self, folder):
        self.site = folder / "site"
        self.wheel = next(
            WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
        )
        self.environment = os.environ | {"PYTHONPATH": str(self.site)}
        self.reinstall()

    def reinstall(self):
        shutil.rmtree(self.site, ignore_errors=True)
        with zipfile.ZipFile(self.wheel) as wheel:
            wheel.extractall(self.site)

    def start(self, *arguments, cwd):
        return subprocess.Popen(
            [sys.executable, "-m", "pivot_analysis", *map(str, arguments)],
            cwd=cwd,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def pivots(self, *arguments, cwd):
        """Gives the exit status, the output, and the jobs as `rule` or `rule dataset`."""
        with self.start(*arguments, cwd=cwd) as process:
            output = process.communicate(timeout=900)[0]
        blocks = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):\n((?: .*\n)*)", output, re.M)
        jobs = {" ".join([rule, *re.findall(r"wildcards: dataset=(\w+)", b)]) for rule, b in blocks}
        return SimpleNamespace(status=process.returncode, output=output, jobs=jobs)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))
