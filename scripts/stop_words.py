from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.stop_words import stop_words

    stop_words(
        snakemake.params.source,
        Sources.from_config(snakemake.config),
        snakemake.params.retry_token,
        snakemake.output.words,
    )
