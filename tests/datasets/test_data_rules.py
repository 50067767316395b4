"""The download and data rules under Snakemake itself: what runs again, and what must not."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
DOWNLOADS = ["download_corpus", "stop_words", "edition"]
SHORT_TARGET = b"""
rule pairs:
    input:
        edition_files(DATASETS),
        lambda wildcards: expand(rules.released.output.pairs, dataset=available_datasets(DATASETS)),
"""
PAIRS = "results/data/toy/released.parquet"


@pytest.fixture
def run(world):
    """Runs targets, offline by default. Gives the exit status, the rules run and the output."""
    folder = world.root / "run"
    folder.mkdir()

    def snakemake(*targets, datasets=None, snakefile=SNAKEFILE, **settings):
        datasets = datasets or {"toy": {}}
        config = world.config(**{"offline": True, "datasets": datasets, **settings})
        (folder / "config.yaml").write_text(yaml.safe_dump(config | {"include": list(datasets)}))
        command = [sys.executable, "-m", "snakemake", "-s", snakefile, "--cores", "2", *targets]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        rules = re.findall(r"^\[ *\d+/\d+\] (\w+)", done.stderr, re.MULTILINE)
        return done.returncode, rules, done.stderr

    snakemake.edition = lambda name: json.loads(
        (folder / f"results/editions/{name}.json").read_text()
    )["edition"]
    return snakemake


def test_a_choice_outlasts_a_better_mirror_until_it_is_refreshed(world, run):
    status, rules, output = run(PAIRS, mirror=world.mirror("lesser", without="big"))
    assert (status, sorted(rules)) == (0, sorted([*DOWNLOADS, "prepare", "released"])), output
    assert "Toy: reduced edition" in output
    assert run("refresh")[:2] == (0, ["refresh"])
    assert run(PAIRS, mirror=world.mirror())[:2] == (0, [])
    assert run.edition("toy") == "reduced"
    assert run("refresh", mirror=world.mirror())[:2] == (0, ["refresh"])
    status, rules, _ = run(PAIRS)
    assert (status, sorted(rules)) == (0, ["edition", "prepare", "released"])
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
    assert (status, sorted(rules)) == (0, ["download_corpus", "download_data", "edition"]), output


def test_an_unavailable_dataset_is_retried_when_the_mirror_is_set_and_an_edit_reruns(world, run):
    own = world.folder("own", {name[4:]: body for name, body in world.members.items()})
    datasets = {"toy": {}, "mine": {"path": str(own)}}
    targets = ["results/editions/toy.json", "results/data/mine/corpus"]
    status, rules, output = run(*targets, datasets=datasets)
    assert (status, sorted(rules)) == (0, sorted([*DOWNLOADS, "download_corpus", "prepare"])), (
        output
    )
    assert (run.edition("toy"), run.edition("chosen/mine")) == ("unavailable", "user")
    (own / "train.0").write_bytes(world.members["toy/train.0"] + b"one more\n")
    status, rules, output = run(*targets, datasets=datasets, mirror=world.mirror())
    assert (status, sorted(rules)) == (0, sorted([*DOWNLOADS, "download_corpus", "prepare"])), (
        output
    )
    assert run.edition("toy") == "full"


def test_the_same_command_retries_after_a_rate_limit_and_rebuilds_only_on_a_gain(
    world, server, run
):
    """Every address in the registry that these datasets use is the loopback server."""
    world.serve()
    second = world.dataset | {"title": "Second"}
    second["editions"] = {"reduced": world.dataset["editions"]["reduced"]}
    (world.registry / "datasets/second.yaml").write_text(yaml.safe_dump(second))
    # The real workflow, with a target that is planned like `all` and ends at the released outputs.
    workflow = world.folder("workflow", {"Snakefile": SNAKEFILE.read_bytes() + SHORT_TARGET})
    for name in ("config.yaml", "envs", "profiles", "rules", "schemas", "scripts"):
        (workflow / name).symlink_to(SNAKEFILE.with_name(name))

    def command(offline=False):
        status, rules, output = run(
            "pairs",
            datasets={"toy": {}, "second": {}},
            snakefile=workflow / "Snakefile",
            offline=offline,
        )
        assert status == 0, output
        return rules, output

    server.retry_after, server.quota = "1800", 8  # just enough for the two corpora
    rules, output = command()
    assert rules[:2] == ["download_corpus"] * 2 and rules.count("prepare") == 2
    assert (run.edition("toy"), run.edition("second")) == ("full", "reduced")
    assert "missing outputs: CA" in output and "Run the same command again" in output
    rules, _ = command()
    assert "edition" in rules and not {"prepare", "released"} & set(rules)
    rules, output = command(offline=True)  # as on a cluster's nodes
    assert "again later with a network" in output and not {"prepare", "released"} & set(rules)
    server.quota = 2
    rules, output = command()
    assert "released" in rules and "prepare" not in rules, output
    assert "missing" not in output.rpartition("Data in this run")[2]
    assert command()[0] == []
