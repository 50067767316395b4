"""The demo under real Slurm with conda. docs/cluster.md says how to run this."""

import os
import re
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slurm


def test_the_demo_runs_on_slurm_in_isolated_environments(tmp_path):
    prefix = os.environ.get("PIVOT_TEST_CONDA_PREFIX", str(tmp_path / "conda"))
    demo = [sys.executable, "-m", "pivot_analysis", "demo", "--out", str(tmp_path / "demo")]
    demo += ["--conda-prefix", prefix]
    subprocess.run([*demo, "download", "--sdm", "conda"], check=True)
    for log in (tmp_path / "demo/logs/environments").iterdir():
        assert prefix in log.read_text()

    wrapper = shlex.split(os.environ.get("PIVOT_TEST_SLURM_WRAPPER", ""))
    flags = shlex.split(os.environ.get("PIVOT_TEST_SLURM_FLAGS", ""))
    command = [*wrapper, "timeout", "-k", "30", "3600", *demo, "--profile", "slurm", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-5000:]

    blocks = re.findall(r"^(local)?(?:rule|checkpoint) (\w+):\n((?: .*\n)*)", done.stderr, re.M)
    submitted = [rule for local, rule, _ in blocks if not local]
    assert done.stderr.count("has been submitted with SLURM jobid") == len(submitted) > 30
    assert {rule for _, rule, block in blocks if "gpu=1" in block} == {
        *("baseline_cnn", "baseline_logistic", "baseline_logistic_capped", "transfer_train")
    }
    assert "CG (ours)" in (tmp_path / "demo/tables/table4.md").read_text()
