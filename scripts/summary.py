from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.summary import summarize

    summarize(
        snakemake.output.folder,
        snakemake.output.reproduction,
        snakemake.params.settings,
        **snakemake.input,
    )
