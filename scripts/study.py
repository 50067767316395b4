from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.spreadsheet import write_csv
    from pivot_analysis.storage import read_frame, write_frame
    from pivot_analysis.study.accuracy import by_split
    from pivot_analysis.study.dataset import study_tables
    from pivot_analysis.workflow.methods import load_methods

    inputs = snakemake.input
    params = snakemake.params
    corpus = Corpus.load(inputs.corpus)
    methods = load_methods(params.pivots, inputs.stop_words, params.seed)
    predictions = {("pivot", name): by_split(read_frame(inputs[name])) for name in params.protocols}
    predictions |= {(name, ""): by_split(read_frame(inputs[name])) for name in params.baselines}
    weights = read_frame(inputs.weights)
    thresholds = (params.examples["p0"], params.examples["f0"])

    tables = study_tables(corpus, methods, predictions, weights, thresholds, **params.settings)
    for name, table in tables.items():
        path = Path(snakemake.output[name])
        write_frame(path, table)
        if name != "examples" and len(table):
            write_csv(path.with_suffix(".csv"), table.assign(**corpus.info.labels), "%.10g")
