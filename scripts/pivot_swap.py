from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.pivot_swap import swap_dataset

    swap_dataset(
        snakemake.input.corpus,
        snakemake.input.released,
        snakemake.params.settings,
        snakemake.params.seed,
        snakemake.output.pairs,
        snakemake.output.success,
    )
