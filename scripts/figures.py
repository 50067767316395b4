from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.report.figures.catalog import write_figures
    from pivot_analysis.report.summary import Summary

    write_figures(Summary.load(snakemake.input.summary), snakemake.output.png)
