from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.figures import write_figures

    write_figures(snakemake.input.summary, snakemake.output.png)
