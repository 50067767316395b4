from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.pivots.lexicon import Lexicon
    from pivot_analysis.report.figures.training import save_training
    from pivot_analysis.transfer.trajectory import audit_training
    from pivot_analysis.workflow.methods import load_methods

    given = snakemake.input
    table = audit_training(
        Corpus.load(given.corpus),
        load_methods(snakemake.params.settings, given.stop_words, snakemake.params.seed)["paper"],
        Lexicon.load(Path(given.pivots) / "lexicon.json"),
        [Path(path).parent for path in given.checks],
    )
    save_training(table, snakemake.output.folder)
