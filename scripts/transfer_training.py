from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.transfer_training import transfer_training

    inputs, params = dict(snakemake.input.items()), snakemake.params
    transfer_training(inputs, params.settings, params.seed, snakemake.output.folder)
