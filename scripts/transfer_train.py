from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.workflow.stages.transfer_train import transfer_train

    params, folder = snakemake.params, Path(snakemake.output.summary).parent
    transfer_train(snakemake.input.corpus, params.settings, params.device, params.seed, folder)
