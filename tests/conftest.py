import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture
def browser_dom(tmp_path):
    """A function that gives a page's DOM after headless Chromium has run its scripts."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("needs chromium on the PATH")

    def dump(path, *flags):
        command = [
            browser,
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            f"--user-data-dir={tmp_path / 'chromium'}",
            "--virtual-time-budget=5000",
            *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
            *flags,
            "--dump-dom",
            Path(path).resolve().as_uri(),
        ]
        done = subprocess.run(command, capture_output=True, timeout=120, check=True)
        return done.stdout.decode()

    return dump
