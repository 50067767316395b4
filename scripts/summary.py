from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.study.summary import (
        add_correlations,
        add_spreads,
        add_verdicts,
        gather_results,
    )

    paths = {key: each for key, each in snakemake.input.items() if not key.endswith("_files")}
    results = gather_results(snakemake.params.settings, **paths)
    if "audit" not in paths:
        add_correlations(results)
    else:
        add_spreads(results)
        if not results.is_a_users:
            add_correlations(results)
            add_verdicts(results, only=snakemake.wildcards.get("dataset"))
    results.save(snakemake.output.results)
