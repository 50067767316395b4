from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.datasets.mirror import fill_cache
    from pivot_analysis.datasets.records import read_record
    from pivot_analysis.datasets.sources import Sources

    sources = Sources.from_config(snakemake.config)
    for name, reason in fill_cache(map(read_record, snakemake.input.records), sources).items():
        announce(f"Not downloaded: {name} ({reason})")
    announce(f"The data is in {sources.cache}. Later jobs need no network for it.")
