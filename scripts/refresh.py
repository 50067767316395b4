from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pivot_analysis.datasets.editions import refresh_edition
    from pivot_analysis.datasets.notices import describe_choice
    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.datasets.stop_words import refresh_stop_words
    from pivot_analysis.evaluation.plan import forget_failures

    sources = Sources.from_config(snakemake.config)
    changed = ["stop words"] if refresh_stop_words(snakemake.params.stop_words, sources) else []
    for name, path in snakemake.params.records.items():
        record, new = refresh_edition(path, name, snakemake.config["datasets"][name] or {}, sources)
        announce(describe_choice(record))
        changed += [name] if new else []
    changed += ["models"] if forget_failures(snakemake.params.models) else []
    announce(f"Changed: {', '.join(changed)}. Run again to rebuild." if changed else "No change.")
