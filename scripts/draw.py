from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.report.example_files import examples_latex
    from pivot_analysis.report.figures import corpora, sentences, systems
    from pivot_analysis.report.figures.style import paper_style, save_figure
    from pivot_analysis.report.table_files import write_table
    from pivot_analysis.report.tables import PLAIN_TABLES, TABLES
    from pivot_analysis.storage import write_text
    from pivot_analysis.study.marking import marked_results
    from pivot_analysis.study.results import Results

    results = marked_results(Results.load(snakemake.input.summary))
    for path in map(Path, snakemake.output.tables):
        write_table(path, (TABLES | PLAIN_TABLES)[path.stem](results))

    figures = corpora.FIGURES | sentences.FIGURES | systems.FIGURES
    with paper_style():
        for path in map(Path, snakemake.output.png):
            save_figure(figures[path.stem](results), path)

    if snakemake.output.get("examples"):
        parts = []
        for name in results.datasets:
            if len(clearest := results.frame("kind_examples", dataset=name)):
                drawn = results.drawn_pairs(name)
                parts.append(examples_latex(clearest, results.label(name), drawn))
        write_text(snakemake.output.examples, "\n".join(parts))
