from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.evaluation import scorer_options
    from pivot_analysis.workflow.stages.example import example

    params = snakemake.params
    options = scorer_options(params.settings, params.seed, "cpu", snakemake.config["cache"])
    example(next(iter(snakemake.input.models), None), options, snakemake.output.table)
