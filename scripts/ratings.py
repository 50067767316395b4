from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.ratings import match_ratings

    match_ratings(
        snakemake.input.record,
        snakemake.input.released,
        Sources.from_config(snakemake.config),
        snakemake.output.ratings,
    )
