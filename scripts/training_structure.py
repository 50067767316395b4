from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.methods import load_methods
    from pivot_analysis.workflow.stages.training_structure import training_structure

    inputs, params = snakemake.input, snakemake.params
    method = load_methods(params.pivots, inputs.stop_words, params.seed)["paper"]
    training_structure(
        inputs.corpus, inputs.pivots, inputs.dev, method, params.settings, snakemake.output.table
    )
