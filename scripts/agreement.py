from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.agreement import summarize_evaluation

    summarize_evaluation(snakemake.input.scores, snakemake.params.seed, snakemake.output.folder)
