# Names and input functions for ../audit.smk.


def is_trained(dataset):
    """Whether the dataset has CG and CA: this run asks for them, or an earlier one made them."""
    if dataset not in TRANSFER_DATASETS:
        return False
    asked = transfer_enabled(dataset) or "transfer" in workflow.dag_settings.targets
    return asked or all(path.exists() for path in model_outputs(dataset).values())


def model_outputs(dataset):
    """The rewrites of each model that we train."""
    return {m: RESULTS / "transfer" / dataset / m / "outputs.tsv" for m in ("cg", "ca")}


def trained_outputs(wildcards):
    """An input function: the rewrites of our own runs, where there are any."""
    return model_outputs(wildcards.dataset) if is_trained(wildcards.dataset) else {}
