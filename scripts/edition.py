from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.edition import edition

    edition(
        snakemake.input.choice,
        snakemake.params.settings,
        Sources.from_config(snakemake.config),
        snakemake.params.retry_token,
        snakemake.output.record,
    )
