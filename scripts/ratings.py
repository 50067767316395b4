from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.workflow.stages.ratings import fetch_ratings

    dataset, sources = snakemake.wildcards.dataset, Sources.from_config(snakemake.config)
    for reason in fetch_ratings(dataset, snakemake.input.released, sources, snakemake.output[0]):
        announce(f"Warning: {reason}")
