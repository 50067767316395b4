from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.workflow.stages.download_data import download_data

    download_data(snakemake.input.records, snakemake.config)
