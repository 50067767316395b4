from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.data.sources import Sources
    from pivot_analysis.evaluation.plan import scorer_settings
    from pivot_analysis.evaluation.stage import evaluate_dataset

    inputs, params = snakemake.input, snakemake.params
    cache = Sources.from_config(snakemake.config).cache / "scores"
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
