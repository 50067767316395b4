from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.baseline import baseline

    params, outputs = snakemake.params, dict(snakemake.output.items())
    baseline(snakemake.input.corpus, params.settings, params.device, params.seed, outputs)
