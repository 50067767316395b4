from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.datasets.word_labels import common_words, load_word_labels
    from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
    from pivot_analysis.evaluation.word_meanings import word_meanings
    from pivot_analysis.spreadsheet import write_csv
    from pivot_analysis.storage import write_frame

    sources = Sources.from_config(snakemake.config, report=announce)
    labels = load_word_labels(sources)
    table, agreement = word_meanings(labels, common_words(sources), ModelRunner("cpu", None))
    write_frame(snakemake.output.table, table)
    write_csv(snakemake.output.agreement, agreement)
