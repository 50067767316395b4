import json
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
from hypothesis import HealthCheck, settings

from pivot_analysis.audit.structure.install import ENGLISH, how_to_get, locate
from pivot_analysis.cli.main import main
from pivot_analysis.datasets.registry import load_registry
from pivot_analysis.demo.generate import write_demo

pytest_plugins = ["browser"]

ROOT = Path(__file__).parents[1]
MIRROR = os.environ.pop("PIVOT_MIRROR", "")
os.environ["PIVOT_OFFLINE"] = "1"
# Tests run side by side, and spinning OpenMP threads would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Only tests that ask for the mirror see it, so it reaches workers under another name."""
    if MIRROR:
        os.environ["PIVOT_TEST_MIRROR"] = str(Path(MIRROR).resolve())


@pytest.fixture(scope="session")
def mirror():
    folder = os.environ.get("PIVOT_TEST_MIRROR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real data: set PIVOT_MIRROR to a mirror folder")
    return Path(folder)


@pytest.fixture(scope="session")
def english():
    """The name of the English parser."""
    if not locate(ENGLISH):
        pytest.skip(how_to_get(ENGLISH))
    return ENGLISH


@pytest.fixture
def markup_shown():
    """A function that lists the tags and entities that a page shows as text."""

    def find(path):
        html = re.sub(r"<(script|style)\b.*?</\1>", "", Path(path).read_text(), flags=re.S)
        return re.findall(r"&lt;/?[a-z][a-z0-9]*(?: [a-z-]+=|&gt;)|&amp;#?\w+;", html)

    return find


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test reads or fills the user's score cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        if "HF_HOME" not in os.environ:
            patch.setenv("HF_HOME", str(Path.home() / ".cache/huggingface"))
        patch.delenv("PIVOT_CACHE", raising=False)
        yield


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """The demo's synthetic data: `train` is a corpus, and `cg`, `ca` and `human` are rewrites."""
    folder = tmp_path_factory.mktemp("generated")
    write_demo(folder)
    rewrites = {name: folder / f"rewrites/{name}-like.csv" for name in ("cg", "ca", "human")}
    return SimpleNamespace(train=folder / "demo_strong", **rewrites)


@pytest.fixture
def pivots(capsys):
    """Runs the command in this process. Gives `status`, `out`, `err` and, with --json, `json`."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in arguments and status == 0 else None
        return SimpleNamespace(status=status, out=out, err=err, json=parsed)

    return run


@pytest.fixture
def real_file(mirror):
    """A function from a reference of the registry to its file in the mirror."""
    return lambda reference: mirror / load_registry(None).file(reference).path


class Installation:
    """The package as users get it: built as a wheel, installed, and run outside the checkout."""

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
        # Those are the jobs of a dry run. A real run prints one line for each.
        jobs |= set(re.findall(r"^\[ *\d+/\d+\] (\w+(?: \w+)?).* \(\d+ s\)", output, re.M))
        return SimpleNamespace(status=process.returncode, output=output, jobs=jobs)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))
