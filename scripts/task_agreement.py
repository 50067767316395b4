from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.datasets.registry import load_registry
    from pivot_analysis.workflow.stages.task_agreement import measure_tasks

    registry = load_registry(snakemake.config["registry"])
    measure_tasks(snakemake.input.scores, registry, snakemake.params.seed, snakemake.output.folder)
