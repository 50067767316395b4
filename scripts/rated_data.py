from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.rated_data import fetch_rated

    fetch_rated(
        snakemake.wildcards.corpus,
        snakemake.params.settings,
        Sources.from_config(snakemake.config),
        snakemake.params.seed,
        snakemake.output.folder,
    )
