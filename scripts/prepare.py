from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.prepare import prepare_corpus

    prepare_corpus(
        snakemake.input.record,
        snakemake.params.settings,
        Sources.from_config(snakemake.config),
        snakemake.params.seed,
        snakemake.output.corpus,
    )
