from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.workflow.stages.transfer_train import train_run

    train_run(
        Corpus.load(snakemake.input.corpus),
        snakemake.wildcards.run,
        snakemake.params.settings,
        Path(snakemake.output.summary).parent,
        seed=snakemake.params.seed,
        device=snakemake.params.device,
        threads=snakemake.threads,
        say=announce,
    )
