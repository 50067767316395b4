from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pathlib import Path

    import pandas as pd

    from pivot_analysis.datasets.sources import Sources
    from pivot_analysis.evaluation.human.across_tasks import task_agreement
    from pivot_analysis.report.page import write_page
    from pivot_analysis.spreadsheet import write_csv
    from pivot_analysis.storage import read_frame, read_versioned, write_json
    from pivot_analysis.workflow.evaluation import RATED_SCORES

    inputs, outputs = snakemake.input, snakemake.output
    rated = pd.concat(map(read_frame, inputs.rated), ignore_index=True)
    cheats = pd.concat(map(read_frame, inputs.cheats), ignore_index=True)
    about = {"recipes": {}, "corpora": {}, "missing": {}, "faults": {}}
    for path in inputs.scorers:
        for key, values in read_versioned(path, *RATED_SCORES).items():
            about[key] |= values
    sets = Sources.from_config(snakemake.config).registry.rated_sets

    seed = snakemake.params.seed
    found = task_agreement(rated, cheats, sets, about["recipes"], about["corpora"], seed)

    for name, table in found.tables.items():
        write_csv(outputs[name], table, "%.6g")
    for name, fit in found.fits.items():
        fit.save(Path(outputs.fits, f"{name}.json"))
    write_json(outputs.blend, found.blend)
    write_page(outputs.page, "agreement.html", sets=sets, about=about, **found.tables)
