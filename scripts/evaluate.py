from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.evaluation import scorer_options
    from pivot_analysis.workflow.stages.evaluate import evaluate_dataset

    inputs, params = snakemake.input, snakemake.params
    evaluate_dataset(
        inputs.corpus,
        inputs.pairs,
        inputs.systems,
        next(iter(inputs.ratings), None),
        next(iter(inputs.models), None),
        params.settings,
        scorer_options(params.settings, params.seed, params.device, snakemake.config["cache"]),
        snakemake.output.folder,
    )
