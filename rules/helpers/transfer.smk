# Names and input functions for ../transfer.smk.

from pivot_analysis.workflow import transfer as transfer_plan

RUN_FOLDER = RESULTS / "transfer/{dataset}/{run}"

with config_errors():
    TRANSFER_DATASETS = transfer_plan.trained_datasets(config)


def transfer_config(dataset):
    """The `transfer` section with one dataset's overrides."""
    return configuration.dataset_settings(config, dataset, "transfer")


def transfer_enabled(dataset):
    """Whether the default target trains on the dataset."""
    return dataset in TRANSFER_DATASETS and transfer_config(dataset)["enabled"]


def run_files(name):
    """An input function: one file of each of the dataset's runs."""

    def files(wildcards):
        runs = transfer_plan.runs(transfer_config(wildcards.dataset))
        return expand(str(RUN_FOLDER / name), dataset=wildcards.dataset, run=runs)

    return files


def transfer_outputs(dataset):
    """All that training makes for a dataset: nothing, unless it is among `transfer.datasets`."""
    if dataset not in TRANSFER_DATASETS:
        return []
    folder = RESULTS / "transfer" / dataset
    runs = transfer_plan.runs(transfer_config(dataset))
    files = [folder / run / name for run in runs for name in ("outputs.tsv", "summary.json")]
    return [*files, folder / "training"]


def shared_warmup(wildcards):
    """An input function: the ablation waits for CA, and starts from its warm-up."""
    is_ablation = wildcards.run not in ("cg", "ca")
    return [RESULTS / f"transfer/{wildcards.dataset}/ca/summary.json"] if is_ablation else []


def by_size(small, paper, grows=True):
    """A resource function that depends on the size of the model, and if it `grows` on the attempt."""

    def amount(wildcards, input, attempt):
        chosen = paper if transfer_config(wildcards.dataset)["size"] == "paper" else small
        return chosen(wildcards, input, attempt if grows else 1)

    return amount
