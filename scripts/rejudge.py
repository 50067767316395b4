from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    import pandas as pd

    from pivot_analysis.datasets.records import load_system_info
    from pivot_analysis.evaluation.options import default_cache
    from pivot_analysis.evaluation.result import DatasetEvaluation
    from pivot_analysis.evaluation.scorers.label_judge import LabelJudge
    from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
    from pivot_analysis.pivots.lexicon import Lexicon
    from pivot_analysis.spreadsheet import write_csv
    from pivot_analysis.storage import write_frame
    from pivot_analysis.study.audits import rejudged_hybrids
    from pivot_analysis.workflow.evaluation import missing_models, scorer_options

    inputs, params = snakemake.input, snakemake.params
    table = pd.DataFrame()
    if not missing_models(inputs.models):
        evaluation = DatasetEvaluation.load(Path(inputs.scores).parent)
        lexicon = Lexicon.load(inputs.lexicon)
        strong = Lexicon.load(inputs.strong)
        runner = ModelRunner(params.device, default_cache(snakemake.config["cache"]))
        _, recipe = scorer_options(params.evaluation).recipes()
        judge = LabelJudge(recipe.style, lexicon.classes, runner)
        infos = load_system_info(inputs.systems)
        sizes = {n: params.sizes.get(info.kind, params.sizes["other"]) for n, info in infos.items()}
        # The evaluated pairs have both their sides in the score cache.
        pairs = evaluation.result.sentences
        table = rejudged_hybrids(pairs, sizes, lexicon, strong, judge.of_tokens, params.seed)
        table = table.assign(
            dataset=evaluation.dataset, edition=evaluation.edition, judge=judge.name
        )
    write_csv(snakemake.output.csv, table, "%.6g")
    write_frame(snakemake.output.table, table)
