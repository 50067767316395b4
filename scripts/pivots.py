from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.pivots import mine_dataset

    mine_dataset(
        snakemake.input.corpus,
        snakemake.input.stop_words,
        snakemake.params.settings,
        snakemake.params.seed,
        dict(snakemake.output.items()),
    )
