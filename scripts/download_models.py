from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.download_models import download_models

    for reason in download_models(snakemake.params.names, snakemake.output.record):
        announce(f"Warning: {reason}")
