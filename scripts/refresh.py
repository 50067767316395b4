from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.refresh import refresh

    refresh(
        snakemake.params.choices,
        snakemake.params.records,
        snakemake.params.stop_words,
        snakemake.params.models,
        snakemake.config,
    )
