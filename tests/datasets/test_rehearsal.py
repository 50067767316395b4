"""The dress rehearsal in benchmarks/, at a small scale and as far as the prepared data."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.datasets.records import Edition, load_system_info

SCRIPT = Path(__file__).parents[2] / "benchmarks/rehearsal.py"


def test_it_downloads_synthetic_data_in_the_real_layouts_and_measures_the_run(tmp_path):
    """It points every address at its own loopback server."""
    datasets = {"politics": (2686, 3), "reddit": (50_000, 0)}
    targets = [f"results/data/synthetic_{name}/released.parquet" for name in datasets]
    command = [sys.executable, SCRIPT, tmp_path, "--scale", "0.005", "--datasets", *datasets]
    done = subprocess.run([*command, "--", *targets], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, (train, systems) in datasets.items():
        folder = tmp_path / f"results/data/synthetic_{name}"
        corpus = Corpus.load(folder / "corpus")
        assert (corpus.info.kind, corpus.info.edition) == ("synthetic", "synthetic")
        assert abs(len(corpus.train) - train) <= 2
        infos = load_system_info(folder / "released.json").values()
        assert [info.pairs for info in infos] == [100] * systems
    reddit = Edition.load(tmp_path / "results/editions/synthetic_reddit.json")
    assert reddit.files[0]["name"] == "bundle:reddit/train.0"
    report = json.loads((tmp_path / "rehearsal.json").read_text())
    assert report["data"] == "synthetic" and report["peak_memory_gb"] > 0
    assert "data/*.prepare" in set(pd.read_csv(tmp_path / "jobs.csv")["rule"])
