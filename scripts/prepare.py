from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.datasets.prepare import prepare
    from pivot_analysis.datasets.records import read_record
    from pivot_analysis.datasets.sources import Sources

    record, params = read_record(snakemake.input.record), snakemake.params
    corpus = prepare(record, params.settings, Sources.from_config(snakemake.config), params.seed)
    corpus.save(snakemake.output.corpus)
    for warning in corpus.info.warnings:
        announce(f"Warning: {warning}")
