from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.evaluation.result import DatasetEvaluation
    from pivot_analysis.report.figures.results import tradeoff_png
    from pivot_analysis.report.page import write_page
    from pivot_analysis.report.tables import TABLES
    from pivot_analysis.storage import read_frame
    from pivot_analysis.study.findings import add_rejudged
    from pivot_analysis.study.results import Results
    from pivot_analysis.study.training import TrainedModels

    inputs = snakemake.input
    results = Results.load(inputs.summary)
    evaluations = [DatasetEvaluation.load(Path(path).parent) for path in inputs.scores]
    rejudged = {Path(path).parent.name: read_frame(path) for path in inputs.hybrids}
    add_rejudged(results, rejudged.values())
    write_page(
        snakemake.output.page,
        "study.html",
        run=results,
        dataset=snakemake.wildcards.get("dataset"),
        tables=[build(results).for_readers() for build in TABLES.values()],
        figures={Path(path).stem: Path(path).read_bytes() for path in inputs.figures},
        lexicons=dict(zip(results.datasets, map(read_frame, inputs.lexicons), strict=True)),
        hard_cases=[
            (read_frame(scores), read_frame(tests))
            for scores, tests in zip(inputs.kinds, inputs.kind_tests, strict=True)
        ],
        evaluations=[(each, tradeoff_png(each.result)) for each in evaluations],
        example=next(map(read_frame, inputs.example), None),
        rejudged=rejudged,
        training=[TrainedModels.load(Path(path).parent, inputs.runs) for path in inputs.training],
    )
