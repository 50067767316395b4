from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.pivots.method import Miner
    from pivot_analysis.workflow.stages.audit import audit_dataset

    inputs, params = snakemake.input, snakemake.params
    miner = Miner.load(params.pivots, inputs.stop_words, params.seed)
    audit_dataset(
        inputs.corpus, inputs.pairs, inputs.systems, miner, params.settings, snakemake.output[0]
    )
