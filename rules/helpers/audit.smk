# Names and input functions for ../audit.smk.

from pivot_analysis.audit.structure import install as parsers


def installed_parser(wildcards):
    """A params function that changes when the dataset's parser is installed or replaced."""
    return parsers.fingerprint(settings("audit")(wildcards)["parser"])


def parser_message():
    """How to get the parsers that the run had to do without. Under conda, the page says so."""
    models = {configuration.dataset_settings(config, name, "audit")["parser"] for name in ANALYSED}
    missing = [] if CONDA else [m for m in sorted(filter(None, models)) if not parsers.locate(m)]
    return "\n".join(f"There are no tree distances. {parsers.how_to_get(m)}" for m in missing)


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
