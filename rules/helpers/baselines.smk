# Names and input functions for ../baselines.smk.


def baseline_settings(model):
    """A params function: only what `model` uses, so that one model's settings rerun one job."""

    def chosen(wildcards):
        section = settings("baselines")(wildcards)
        return {"model": model, "recipe": section["recipe"], "overrides": section[model] or {}}

    return chosen
