# Names and input functions for ../structure.smk.

REJUDGED = RESULTS / "hybrids/{dataset}"


def rejudged_outputs(datasets):
    """The hybrids of those datasets whose evaluation has a pretrained style classifier."""
    judged = [
        dataset
        for dataset in datasets
        if dataset in EVALUATED and dataset in ANALYSED
        if "style_model"
        in evaluation_plan.scorer_options(evaluation_config(dataset), 0, "cpu", None).models
    ]
    return expand(str(REJUDGED), dataset=available_datasets(judged))
