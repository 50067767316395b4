# Names and helpers that every rule file uses.

import re
import sys
from pathlib import Path

from pivot_analysis.workflow import config as configuration
from pivot_analysis.workflow.config import config_errors
from pivot_analysis.workflow.digest import code_digest

BASE = Path(workflow.basedir)

with config_errors():
    config.update(configuration.checked_config(config, BASE / "schemas"))

RESULTS = Path(config["results"])
LOGS = RESULTS / "logs"
BENCHMARKS = RESULTS / "benchmarks"
DATASETS = configuration.included_datasets(config)
CONDA_CUDA = config["conda_cuda"] or config["device"] == "cuda"
PROTOCOLS = ["paper", "released"]


wildcard_constraints:
    dataset="|".join(map(re.escape, config["datasets"])),


def code(script):
    """A digest of scripts/<script>.py and the library code it uses, for a rule's params."""
    return code_digest(BASE / "scripts" / f"{script}.py")


def conda_env(kind):
    """The environment file of a kind of stage."""
    cuda = CONDA_CUDA and kind in ("torch", "evaluation")
    return str(BASE / "envs" / (f"{kind}-cuda.yaml" if cuda else f"{kind}.yaml"))


def settings(section):
    """A params function: a config section with the job's dataset's overrides applied."""
    return lambda wildcards: configuration.dataset_settings(config, wildcards.dataset, section)


def dataset_seed(wildcards):
    """A params function: the seed of the job's dataset."""
    return configuration.dataset_seed(config, wildcards.dataset)


def megabytes(paths):
    """The size of files and folders. Those that are not built yet count as empty."""
    files = [file for path in map(Path, paths) for file in (path, *path.glob("*"))]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def scaled(base, per_mb=0.0):
    """A resource function: `base`, plus `per_mb` for each MB of input, times the attempt."""
    return lambda wildcards, input, attempt: int((base + per_mb * megabytes(input)) * attempt)
