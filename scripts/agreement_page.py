from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.registry import load_registry
    from pivot_analysis.workflow.stages.agreement_page import write_agreement_page

    registry = load_registry(snakemake.config["registry"])
    write_agreement_page(snakemake.input.tables, registry, snakemake.output.page)
