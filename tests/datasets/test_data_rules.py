"""The download and data rules under Snakemake itself: what runs again, and what must not."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
PAIRS = "results/data/toy/released.parquet"


@pytest.fixture
def run(world):
    """Runs targets offline, and gives the exit status, the rules that ran and the output."""
    folder = world.root / "run"
    folder.mkdir()

    def snakemake(*targets, datasets=None, **settings):
        datasets = datasets or {"toy": {}}
        config = world.config(offline=True, datasets=datasets, **settings)
        (folder / "config.yaml").write_text(yaml.safe_dump(config | {"include": list(datasets)}))
        command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE, "--cores", "1", *targets]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        rules = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", done.stderr, re.MULTILINE)
        return done.returncode, rules, done.stderr

    snakemake.edition = lambda name: json.loads(
        (folder / f"results/editions/{name}.json").read_text()
    )["edition"]
    return snakemake


def test_a_choice_outlasts_a_better_mirror_until_it_is_refreshed(world, run):
    status, rules, output = run(PAIRS, mirror=world.mirror("lesser", without="big"))
    assert (status, rules) == (0, ["edition", "prepare", "released"]), output
    assert "Toy: reduced edition" in output
    assert run("refresh")[:2] == (0, ["refresh"])
    assert run(PAIRS, mirror=world.mirror())[:2] == (0, [])
    assert run.edition("toy") == "reduced"
    assert run("refresh", mirror=world.mirror())[:2] == (0, ["refresh"])
    assert run(PAIRS)[:2] == (0, ["prepare", "released"])
    assert run.edition("toy") == "full"


def test_a_run_with_no_data_says_what_to_do_and_is_tried_again(world, run):
    mirror = world.root / "mirror"
    status, _, output = run("download_data", mirror=mirror)
    assert status == 1
    assert all(
        part in output for part in ("No dataset is available", "PIVOT_MIRROR", "pivots demo")
    )
    world.mirror()
    status, rules, output = run("download_data", mirror=mirror)
    assert (status, sorted(rules)) == (0, ["download_data", "edition", "stop_words"]), output


def test_an_unavailable_dataset_is_retried_when_the_mirror_is_set_and_an_edit_reruns(world, run):
    own = world.folder("own", {name[4:]: body for name, body in world.members.items()})
    datasets = {"toy": {}, "mine": {"path": str(own)}}
    targets = ["results/editions/toy.json", "results/data/mine/corpus"]
    status, rules, output = run(*targets, datasets=datasets)
    assert (status, sorted(rules)) == (0, ["edition", "edition", "prepare"]), output
    assert (run.edition("toy"), run.edition("mine")) == ("unavailable", "user")
    (own / "train.0").write_bytes(world.members["toy/train.0"] + b"one more\n")
    status, rules, output = run(*targets, datasets=datasets, mirror=world.mirror())
    assert (status, sorted(rules)) == (0, ["edition", "edition", "prepare"]), output
    assert run.edition("toy") == "full"
