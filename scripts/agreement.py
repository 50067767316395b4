from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.agreement import measure_agreement

    measure_agreement(snakemake.input.scores, snakemake.params.seed, snakemake.output.folder)
