from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.datasets.notices import describe_stop_words
    from pivot_analysis.datasets.records import write_stop_words
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.datasets.stop_words import get_stop_words

    record = get_stop_words(snakemake.params.source, Sources.from_config(snakemake.config))
    write_stop_words(snakemake.output.words, record | {"attempt": snakemake.params.attempt})
    if not record["available"]:
        announce(describe_stop_words(record))
