from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.evaluation.scorers.hub import fetch_models

    for reason in fetch_models(snakemake.params.names, snakemake.output.record):
        announce(f"Warning: {reason}")
