from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.summary import summarize

    summarize(
        snakemake.params.results,
        snakemake.input.editions,
        snakemake.input.stop_words,
        snakemake.params.settings,
        snakemake.output.folder,
        snakemake.output.reproduction,
    )
