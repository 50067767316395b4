from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.datasets.editions import choose_edition
    from pivot_analysis.datasets.notices import describe_choice
    from pivot_analysis.datasets.records import held_record, write_record
    from pivot_analysis.datasets.sources import Sources

    path, params = snakemake.output.record, snakemake.params
    sources = Sources.from_config(snakemake.config)
    record = choose_edition(
        snakemake.wildcards.dataset, params.settings, sources, held_record(path)
    )
    write_record(path, record | {"attempt": params.attempt})
    announce(describe_choice(record))
