from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.download_corpus import download_corpus

    download_corpus(
        snakemake.wildcards.dataset,
        snakemake.params.settings,
        Sources.from_config(snakemake.config),
        snakemake.params.retry_token,
        snakemake.params.record,
        snakemake.output.choice,
    )
