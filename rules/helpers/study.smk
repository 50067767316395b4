# Names and input functions for ../study.smk.

BASELINES = ["logistic", "cnn", "logistic_capped"]


def analysis_outputs(dataset):
    """Everything that the pivot analysis of one dataset builds."""
    return [
        *(RESULTS / "pivots" / dataset / name for name in PROTOCOLS),
        RESULTS / "study" / dataset,
        RESULTS / "audit" / dataset,
        RESULTS / "swap" / dataset / "success.parquet",
        RESULTS / "data" / dataset / "systems.json",
    ]
