from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.pairs import load_pairs
    from pivot_analysis.datasets.records import load_system_info, save_system_info
    from pivot_analysis.storage import read_frame, write_frame
    from pivot_analysis.study.systems import flag_failures
    from pivot_analysis.study.training import join_systems
    from pivot_analysis.transfer.results import read_outputs, read_summary

    inputs = snakemake.input
    trained = zip(
        map(read_summary, inputs.summaries), map(read_outputs, inputs.trained), strict=True
    )
    pairs, systems = join_systems(
        read_frame(inputs.released),
        load_system_info(inputs.systems),
        trained,
        read_frame(inputs.swap),
    )
    write_frame(snakemake.output.pairs, pairs)
    systems = flag_failures(systems, load_pairs(snakemake.output.pairs, systems))
    save_system_info(snakemake.output.systems, systems)
