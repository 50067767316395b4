from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.methods import load_methods
    from pivot_analysis.workflow.stages.audit import audit_dataset

    inputs, params = snakemake.input, snakemake.params
    methods = load_methods(params.pivots, inputs.stop_words, params.seed)
    audit_dataset(
        inputs.corpus, inputs.pairs, inputs.systems, methods, params.settings, snakemake.output[0]
    )
