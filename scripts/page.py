from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.report.escape import escape_terminal
    from pivot_analysis.report.figures.results import tradeoff_png
    from pivot_analysis.report.page import write_page
    from pivot_analysis.report.tables import TABLES
    from pivot_analysis.storage import read_frame
    from pivot_analysis.study.findings import add_rejudged
    from pivot_analysis.study.marking import marked_results
    from pivot_analysis.study.results import Results
    from pivot_analysis.study.training import TrainedModels
    from pivot_analysis.study.verdicts import tally
    from pivot_analysis.study.views import load_views, opening

    def by_dataset(paths):
        return {Path(path).parent.name: read_frame(path) for path in paths}

    inputs = snakemake.input
    results = Results.load(inputs.summary)
    add_rejudged(results, by_dataset(inputs.hybrids).values())
    views = load_views(results, inputs.editions, inputs.scores, inputs.systems)
    trained = [TrainedModels.load(Path(path).parent, inputs.runs) for path in inputs.training]
    write_page(
        snakemake.output.page,
        "study.html",
        run=marked_results(results),
        views=views,
        dataset=snakemake.wildcards.get("dataset"),
        tally=tally(results),
        tables=[build(results).for_readers() for build in TABLES.values()],
        figures={Path(path).stem: Path(path).read_bytes() for path in inputs.figures},
        example=next(map(read_frame, inputs.example), None),
        kinds=by_dataset(inputs.kinds),
        kind_tests=by_dataset(inputs.kind_tests),
        tradeoffs={v.name: tradeoff_png(v.evaluation.result) for v in views if v.evaluation},
        rejudged=list(by_dataset(inputs.hybrids)),
        training={each.dataset: each for each in trained},
    )

    # The closing message of a whole run ends with this log.
    for line in opening(results, views):
        print(escape_terminal(line))
