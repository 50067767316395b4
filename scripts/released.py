from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.released import released

    released(
        snakemake.input.record,
        snakemake.input.corpus,
        snakemake.params.settings,
        Sources.from_config(snakemake.config),
        snakemake.output.pairs,
        snakemake.output.systems,
    )
