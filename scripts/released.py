from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.data.corpus import Corpus
    from pivot_analysis.data.records import read_record, write_systems
    from pivot_analysis.data.sources import Sources
    from pivot_analysis.data.systems import collect_systems
    from pivot_analysis.files import write_frame

    pairs, systems = collect_systems(
        read_record(snakemake.input.record),
        snakemake.params.settings,
        Corpus.load(snakemake.input.corpus).classes,
        Sources.from_config(snakemake.config),
    )
    write_frame(snakemake.output.pairs, pairs)
    write_systems(snakemake.output.systems, systems)
