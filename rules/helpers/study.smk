# Names and input functions for ../study.smk.

BASELINES = ["logistic", "cnn", "logistic_capped"]
ANALYSES = {
    **{name: RESULTS / "pivots/{dataset}" / name for name in PROTOCOLS},
    "study": RESULTS / "study/{dataset}",
    "audit": RESULTS / "audit/{dataset}",
    "swap": RESULTS / "swap/{dataset}/success.parquet",
    "systems": RESULTS / "data/{dataset}/systems.json",
}


def analysis_outputs(dataset):
    """Everything that the pivot analysis of one dataset builds."""
    return expand(list(map(str, ANALYSES.values())), dataset=dataset)


def each_analysed(name):
    """An input function: one of `ANALYSES` for each available dataset."""
    return lambda wildcards: expand(str(ANALYSES[name]), dataset=available_datasets(ANALYSED))


def each_trained(name):
    """An input function: the outputs of training that have a name, for every dataset."""
    return lambda wildcards: [
        path
        for dataset in available_datasets(filter(is_trained, DATASETS))
        for path in transfer_outputs(dataset)
        if Path(path).name == name
    ]
