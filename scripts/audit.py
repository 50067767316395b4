from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.datasets.pairs import load_pairs
    from pivot_analysis.datasets.records import load_system_info
    from pivot_analysis.spreadsheet import write_csv
    from pivot_analysis.storage import write_frame
    from pivot_analysis.study.audits import audit_tables
    from pivot_analysis.workflow.methods import load_methods
    from pivot_analysis.workflow.parser import structure_options

    params = snakemake.params
    corpus = Corpus.load(snakemake.input.corpus)
    infos = load_system_info(snakemake.input.systems)
    systems = load_pairs(snakemake.input.pairs, infos)
    methods = load_methods(params.pivots, snakemake.input.stop_words, params.seed)
    structure, missing_parser = structure_options(params.settings)

    studied = [name for name, info in infos.items() if info.role]
    tables, auditor = audit_tables(corpus, systems, studied, methods, params.settings, structure)
    tables["structure"]["missing_parser"] = missing_parser

    auditor.lexicon.save(snakemake.output.lexicon)
    auditor.strong.save(snakemake.output.strong)
    for name, table in tables.items():
        write_frame(snakemake.output[name], table)
    for path in snakemake.output.csv:
        write_csv(path, tables[Path(path).stem].assign(**corpus.info.labels))

    # The terminal gets the warnings about a user's own systems, unless reading them gave those.
    own = [name for name, info in infos.items() if info.own]
    shown = {note for info in infos.values() for note in info.notes}
    for warning in tables["warnings"]["warning"]:
        is_new = any(name in warning for name in own) and warning not in shown
        (announce if is_new else print)(f"Warning: {warning}")
