from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.data.notices import describe_stop_words
    from pivot_analysis.data.records import write_stop_words
    from pivot_analysis.data.sources import Sources
    from pivot_analysis.data.stop_words import get_stop_words

    record = get_stop_words(snakemake.params.source, Sources.from_config(snakemake.config))
    write_stop_words(snakemake.output.words, record | {"attempt": snakemake.params.attempt})
    if not record["available"]:
        announce(describe_stop_words(record))
