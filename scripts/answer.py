from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.report.escape import escape_terminal
    from pivot_analysis.report.tables import comparison_text
    from pivot_analysis.study.results import Results
    from pivot_analysis.study.views import load_views

    inputs = snakemake.input
    [view] = load_views(Results.load(inputs.summary), inputs.editions, inputs.scores)

    # The run's closing message ends with this log.
    print(f"{view.name}:")
    for sentence in (*view.answer, *view.about):
        print(escape_terminal(sentence))
    if comparison := comparison_text(view.results):
        print(f"\n{comparison}")
    beside = "" if view.edition.evaluation_only else " Its tables and figures are beside it."
    print(f"Open {inputs.page}.{beside}")
