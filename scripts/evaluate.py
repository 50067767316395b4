from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.evaluation.plan import scorer_settings
    from pivot_analysis.evaluation.settings import default_cache
    from pivot_analysis.workflow.stages.evaluate import evaluate_dataset

    inputs, params = snakemake.input, snakemake.params
    cache = default_cache(snakemake.config["cache"])
    evaluate_dataset(
        inputs.corpus,
        inputs.pairs,
        inputs.systems,
        inputs.ratings,
        inputs.models,
        params.settings,
        scorer_settings(params.settings, device=params.device, seed=params.seed, cache=cache),
        snakemake.output.folder,
    )
