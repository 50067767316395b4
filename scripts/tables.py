from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.tables import write_tables

    write_tables(snakemake.input.summary, snakemake.output.tables, snakemake.output.examples)
