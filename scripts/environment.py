from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.environment import environment

    environment(snakemake.wildcards.kind)
