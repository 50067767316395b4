from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.classifiers.fit import fit_baseline
    from pivot_analysis.classifiers.settings import get_settings
    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.workflow.stages.baseline import save_baseline

    params = snakemake.params
    corpus = Corpus.load(snakemake.input.corpus)
    settings = get_settings(params.model, **params.settings)
    fit = fit_baseline(corpus, settings, params.device, params.seed)
    save_baseline(fit, corpus, **dict(snakemake.output.items()))
