from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.datasets.records import read_record, write_systems
    from pivot_analysis.datasets.released import collect_systems
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.storage import write_frame

    pairs, systems = collect_systems(
        read_record(snakemake.input.record),
        snakemake.params.settings,
        Corpus.load(snakemake.input.corpus).classes,
        Sources.from_config(snakemake.config),
    )
    write_frame(snakemake.output.pairs, pairs)
    write_systems(snakemake.output.systems, systems)
