from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.download_models import download_models

    params = snakemake.params
    for reason in download_models(params.names, params.retry_token, snakemake.output.record):
        announce(f"Warning: {reason}")
