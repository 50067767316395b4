from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.evaluation import scorer_options
    from pivot_analysis.workflow.stages.rejudge import rejudge

    params, cache = snakemake.params, snakemake.config["cache"]
    options = scorer_options(params.evaluation, params.seed, params.device, cache)
    rejudge(snakemake.output.folder, options, params.sizes, **snakemake.input)
