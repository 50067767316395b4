from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.registry import load_registry
    from pivot_analysis.workflow.evaluation import shipped_options
    from pivot_analysis.workflow.stages.rated_scores import score_rated_sets

    config, params = snakemake.config, snakemake.params
    score_rated_sets(
        snakemake.input.data,
        snakemake.input.models,
        shipped_options(params.scorers, params.seed, params.device, config["cache"]),
        load_registry(config["registry"]),
        snakemake.output.folder,
    )
