# Names and input functions for ../baselines.smk.


def baseline_settings(model):
    """A params function: only what `model` uses, so that one model's settings rerun one job."""

    def chosen(wildcards):
        section = settings("baselines")(wildcards)
        return {"model": model, "recipe": section["recipe"], "overrides": section[model] or {}}

    return chosen


def cnn_threads(wildcards, input):
    """One thread on a small corpus, whose result then never depends on --cores. Else up to four."""
    return 1 if megabytes(input) < 100 else 4
