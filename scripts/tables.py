from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.report.summary import Summary
    from pivot_analysis.report.table_files import write_tables

    write_tables(Summary.load(snakemake.input.summary), snakemake.output)
