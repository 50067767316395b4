"""What every rule must have, and the config's schema."""

import re
from pathlib import Path

import pytest
import yaml

from pivot_analysis.errors import InputError
from pivot_analysis.workflow.config import check_names, checked_config, dataset_settings
from pivot_analysis.workflow.digest import import_closure

ROOT = Path(__file__).parents[2]
TEXT = "\n".join(path.read_text() for path in sorted(ROOT.glob("rules/*.smk")))
RULES = {
    re.search(r'scripts/(\w+)\.py"', block)[1] + ":" + block.split(":")[0].strip(): block
    for block in re.split(r"^ *(?:rule|checkpoint)\b", TEXT, flags=re.M)[1:]
    if "script:" in block
}
CONDA_NAMES = {
    "Levenshtein": "levenshtein",
    "charset_normalizer": "charset-normalizer",
    "matplotlib": "matplotlib-base",
    "seaborn": "seaborn-base",
    "sentence_transformers": "sentence-transformers",
    "torch": "pytorch",
    "yaml": "pyyaml",
}


def packages(kind):
    environment = yaml.safe_load((ROOT / f"envs/{kind}.yaml").read_text())
    assert environment["channels"] == ["conda-forge", "nodefaults"]
    assert all(re.search(r" >=\S+,<", line) for line in environment["dependencies"])
    return {re.sub("-[cg]pu$", "", line.split()[0]) for line in environment["dependencies"]}


def test_every_script_has_a_rule():
    scripts = {path.stem for path in ROOT.glob("scripts/*.py")}
    assert {name.split(":")[0] for name in RULES} == scripts


@pytest.mark.parametrize("file", ["Snakefile", *sorted(p.name for p in ROOT.glob("rules/*.smk"))])
def test_every_rule_has_a_docstring(file):
    text = (ROOT / (file if file == "Snakefile" else f"rules/{file}")).read_text()
    assert re.findall(r'^ *((?:rule|checkpoint)\b.*):\n(?! +""")', text, re.M) == []


@pytest.mark.parametrize("name", RULES)
def test_a_rule_is_complete_and_its_environment_holds_what_it_imports(name):
    block, script = RULES[name], name.split(":")[0]
    for directive in ("log:", "benchmark:", "threads:", "mem_mb=", "runtime=", "conda:"):
        assert directive in block
    is_submitted = "localrule: True" not in block
    assert ("processors=" in block) == ("slurm_partition=" in block) == is_submitted
    uses_device = "device=config" in block
    assert ("gpu=one_gpu" in block) == ("=gpu_partition" in block) == uses_device
    if script != "environment":
        assert f'code("{script}")' in block
        kind = re.search(r'conda_env\("(\w+)"\)', block)[1]
        imported = import_closure(ROOT / f"scripts/{script}.py").libraries
        assert {CONDA_NAMES.get(library, library) for library in imported} - packages(kind) == set()


def test_every_rule_goes_before_training():
    priorities = {name: int(re.search(r"priority: (\d+)", RULES[name])[1]) for name in RULES}
    assert priorities.pop("train_transfer:train_transfer") < min(priorities.values())


@pytest.mark.parametrize("kind", ["torch", "evaluation"])
def test_a_cuda_environment_differs_only_in_torch(kind):
    assert packages(f"{kind}-cuda") == packages(kind)
    assert "pytorch-gpu" in (ROOT / f"envs/{kind}-cuda.yaml").read_text()


def test_downloads_stay_on_the_login_node():
    local = {n.split(":")[0] for n, block in RULES.items() if "localrule: True" in block}
    assert local >= {"edition", "stop_words", "download_data", "download_model"}
    assert "rated_data" in local


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"devise": "cpu"}, "unknown key 'devise'. Did you mean 'device'"),
        ({"device": "gpu"}, "'device'"),
        ({"include": "yelp,amazn"}, "Did you mean 'amazon'"),
        (
            {"datasets": {"yelp": {"evaluation": {"maks": "none"}}}},
            "'datasets.yelp.evaluation.maks'",
        ),
        ({"pivots": {"released": {"tie": "first"}}}, "'pivots.released.tie'"),
        ({"pivots": {"p0": [70]}}, "'pivots.p0.0'"),
    ],
)
def test_a_slip_in_the_config_names_its_key(change, message):
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    with pytest.raises(InputError, match=message):
        checked_config(config | change, ROOT / "schemas")


def test_a_protocols_settings_are_read_from_the_command_line():
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    config["pivots"]["paper"] = {"normalize": "False", "balance": "up"}
    checked = checked_config(config, ROOT / "schemas")
    assert checked["pivots"]["paper"] == {"normalize": False, "balance": "up"}


def test_a_dataset_cannot_take_a_rules_name():
    with pytest.raises(InputError, match="rule of that name"):
        check_names(["yelp", "audit"], ["audit"])


def test_a_datasets_defaults_give_way_to_the_top_level_and_that_to_its_own_settings():
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    config["datasets"]["mine"] = {"path": "mine.csv"}

    def scorers():
        found = (dataset_settings(config, n, "evaluation") for n in ("mine", "caption", "yelp"))
        return [section.get("scorers") for section in found]

    assert scorers() == [None, "pretrained", "sentiment"]
    config["evaluation"]["scorers"] = "local"
    assert scorers() == ["local", "local", "sentiment"]
