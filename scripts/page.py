from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.report.study_page import write_report

    inputs = snakemake.input
    write_report(
        inputs.summary, inputs.scores, inputs.agreement, inputs.training, snakemake.output.page
    )
