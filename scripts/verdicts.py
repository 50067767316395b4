from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.spreadsheet import write_csv
    from pivot_analysis.study.results import Results
    from pivot_analysis.study.summary import add_correlations, add_verdicts

    results = Results.load(snakemake.input.summary)
    if results.is_a_users:
        add_correlations(results)
        add_verdicts(results, only=snakemake.wildcards.get("dataset"))
    write_csv(snakemake.output.reproduction, results.tables["reproduction"].round(4), "%.10g")
