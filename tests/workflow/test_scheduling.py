"""The order of jobs, their resources, and what a run prints."""

import os
import re

import pytest
import torch

from pivot_analysis.demo.generate import write_demo_folder
from pivot_analysis.workflow.terminal import opening_lines


@pytest.fixture
def folder(tmp_path):
    write_demo_folder(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def chosen(installed, tmp_path_factory):
    """A demo whose editions are chosen, so that a dry run shows every job; and that run."""
    folder = tmp_path_factory.mktemp("chosen")
    write_demo_folder(folder)
    names = [path.name for path in folder.glob("generated/demo_*")]
    done = installed.pivots("run", *(f"editions/{name}.json" for name in names), cwd=folder)
    assert done.status == 0, done.output
    return folder, done


@pytest.fixture
def plan(installed, chosen):
    """A function from arguments to what a dry run says of the last job of each rule."""

    def dry_run(*arguments):
        done = installed.pivots("run", "--dry-run", *arguments, cwd=chosen[0])
        assert done.status == 0, done.output
        return dict(re.findall(r"^(?:local)?rule (\w+):\n((?: .*\n)*)", done.output, re.M))

    return dry_run


@pytest.fixture
def with_gpu(installed, tmp_path, monkeypatch):
    """A driver that lists a GPU."""
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho Tesla V100\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setitem(installed.environment, "PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delitem(installed.environment, "CUDA_VISIBLE_DEVICES", raising=False)


def rules_with(text, jobs):
    return {rule for rule, block in jobs.items() if text in block}


# With --jobs beside --cores, Snakemake plans as for a cluster.
PARTITIONS = "slurm={cpu_partition: plain, gpu_partition: fast}"
CLUSTER = ["--cores", 2, "--jobs", 5, "--config", PARTITIONS]
ON_GPU = {"baseline_cnn", "baseline_logistic", "baseline_logistic_capped", "evaluate"}


def test_a_run_opens_with_a_few_lines_and_prints_one_for_each_job(chosen):
    folder, done = chosen
    assert re.search(r"^Datasets: demo_strong, .*\n.*\nDevice: .*\nTime: ", done.output, re.M)
    assert "edition demo_strong" in done.jobs and len(done.output.splitlines()) < 30
    assert "checkpoint edition:" in next(folder.glob(".snakemake/log/*")).read_text()


def test_the_reproduction_needs_no_scorer_and_goes_first(plan):
    reproduction, everything = plan("reproduction"), plan()
    del reproduction["reproduction"]
    assert {"draw_corpora", "draw_systems", "summary"} <= set(reproduction)
    later = set(everything) - set(reproduction) - {"page", "all"}
    assert {"evaluate", "example"} <= later

    def priority(rule):
        return int((re.findall(r"priority: (\d+)", everything[rule]) or [0])[0])

    assert min(map(priority, reproduction)) > max(map(priority, later))
    # Short jobs of two threads go first, or on two cores the datasets would run one at a time.
    assert priority("prepare") > priority("pivots") > priority("baseline_cnn")


def test_local_jobs_share_the_gpu_and_the_memory(plan, with_gpu):
    jobs = plan("--resources", "mem_mb=1234")
    assert rules_with("gpu=1", jobs) == ON_GPU
    assert "mem_mb=1234" in jobs["baseline_cnn"]
    assert rules_with("gpu=1", plan("--config", "device=cpu")) == set()


def test_slurm_jobs_get_their_partition_and_a_gpu_only_if_they_can_use_it(plan):
    slurm = ["transfer", "--default-resources", "slurm_account=mine", *CLUSTER]
    jobs, on_gpu = plan(*slurm, "device=cuda"), ON_GPU | {"train_transfer"}
    assert rules_with("gpu=1", jobs) == rules_with("slurm_partition=fast", jobs) == on_gpu
    assert rules_with("slurm_partition=plain", jobs) == set(jobs) - on_gpu - {"transfer"}
    jobs = plan(*slurm, "device=cpu")
    assert rules_with("gpu=1", jobs) == rules_with("slurm_partition=fast", jobs) == set()


def test_set_resources_win_and_a_gres_is_not_doubled(plan):
    flags = ["baseline_cnn:gres=gpu:a100:1", "baseline_cnn:slurm_partition=mine", "study:mem_mb=77"]
    flags += ["baseline_logistic:gpu=2", "evaluate:gres=scratch:10"]
    jobs = plan(*CLUSTER, "device=cuda", "--set-resources", *flags)
    assert rules_with("gpu=1", jobs) == {"baseline_logistic_capped", "evaluate"}
    assert rules_with("gpu=2", jobs) == {"baseline_logistic"}
    assert rules_with("slurm_partition=mine", jobs) == {"baseline_cnn"}
    assert rules_with("mem_mb=77,", jobs) == {"study"}


def test_default_resources_are_not_overwritten(plan):
    defaults = ["--default-resources", "slurm_partition=mine", "gres=gpu:1"]
    jobs = plan(*CLUSTER, "device=cuda", *defaults)
    assert rules_with("slurm_partition=mine", jobs) == set(jobs) and not rules_with("gpu=", jobs)
    jobs = plan("--default-resources", "slurm_partition=mine", "gpu=2")
    assert rules_with("slurm_partition=mine", jobs) == rules_with("gpu=2", jobs) == set(jobs)


def test_a_local_run_keeps_to_its_slurm_allocation(installed, plan, monkeypatch):
    monkeypatch.setitem(installed.environment, "SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setitem(installed.environment, "SLURM_MEM_PER_NODE", "1234")
    jobs = plan("--cores", 8)
    assert "mem_mb=1234" in jobs["baseline_cnn"] and not rules_with("threads:", jobs)


def test_what_needs_no_training_neither_waits_for_it_nor_comes_after_it(plan):
    training = ["--config", "transfer={enabled: true}"]
    jobs = plan(*training)
    assert "priority:" not in jobs["train_transfer"] and "priority:" in jobs["evaluate"]
    assert "train_transfer" not in plan("tables/table2.md", "figures/figure4.png", *training)
    assert "train_transfer" not in plan()


def test_the_opening_of_a_run_on_own_data_is_not_about_the_paper():
    lines = opening_lines({"mine": None}, "cpu", {}, is_own=True)
    assert "Time: " in lines and not re.search("paper|Table|reproduction|edition", lines)


@pytest.mark.parametrize(("device", "size"), [("cuda (A100)", "paper"), ("cpu", "small")])
def test_the_opening_says_what_is_trained_at_which_size(device, size):
    lines = opening_lines({"yelp": None}, device, {"yelp": "auto"})
    assert f"CG and CA on yelp, at the {size} size.\n  Expect" in lines
    assert "Training" not in opening_lines({"yelp": None}, device, {})


def test_the_documented_folders_are_targets(plan):
    folders = ["audit/demo_strong", "study/demo_weak", "pivots/demo_weak/released", "summary"]
    jobs = plan(*folders, "transfer/demo_strong/training", "transfer/demo_strong/cg/model")
    assert {"audit", "study", "pivots", "summary", "plot_training", "train_transfer"} <= set(jobs)


def test_the_scheduler_sleeps_while_jobs_run(installed, folder):
    """It wakes once at the start and once for each job that ends, and never by a timer."""
    target = "baselines/demo_weak/logistic.json"
    done = installed.pivots("run", "--cores", 1, "--verbose", target, "study/demo_weak", cwd=folder)
    assert done.status == 0, done.output
    wakes = done.output.count("Resources before job selection")
    assert 0 < wakes <= done.output.count("Finished jobid") + 1


def test_a_retry_of_training_gets_more_memory_and_no_more_time(plan):
    first, third = (
        dict(
            re.findall(
                r"(runtime|mem_mb)=(\d+)", plan("transfer", "--attempt", n)["train_transfer"]
            )
        )
        for n in (1, 3)
    )
    assert third["runtime"] == first["runtime"] and int(third["mem_mb"]) == 3 * int(first["mem_mb"])


def test_a_gpu_that_goes_unused_is_explained_once(installed, folder, with_gpu):
    if torch.cuda.is_available():
        pytest.skip("needs a machine without a GPU")
    done = installed.pivots("run", "baselines/demo_strong/logistic.json", cwd=folder)
    assert done.status == 0 and "Device: cpu, since the GPU cannot be used." in done.output
    assert done.output.count("cannot use the Tesla V100") == 1
    log = next(folder.glob(".snakemake/log/*")).read_text()
    assert re.search(r"Provided resources: .*processors.*mem_mb.*gpu", log)
