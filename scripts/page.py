from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.page import write_report

    write_report(snakemake.output.page, **snakemake.input)
