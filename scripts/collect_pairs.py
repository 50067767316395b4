from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.collect_pairs import collect_pairs

    inputs = snakemake.input
    trained = {model: path for model, path in inputs.items() if model in ("cg", "ca")}
    collect_pairs(inputs.released, inputs.systems, inputs.swap, trained, *snakemake.output)
