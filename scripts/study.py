from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.methods import load_methods
    from pivot_analysis.workflow.stages.study import study

    inputs, params = snakemake.input, snakemake.params
    study(
        inputs.corpus,
        {name: inputs[name] for name in params.protocols},
        {name: inputs[name] for name in params.baselines},
        inputs.weights,
        load_methods(params.pivots, inputs.stop_words, params.seed),
        params.settings,
        params.examples,
        snakemake.output[0],
    )
