from pivot_analysis.workflow.job import logged

with logged(snakemake):
    from pivot_analysis.baselines.fit import fit_baseline
    from pivot_analysis.baselines.results import save_baseline
    from pivot_analysis.baselines.settings import get_settings
    from pivot_analysis.data.corpus import Corpus

    params = snakemake.params
    corpus = Corpus.load(snakemake.input.corpus)
    settings = get_settings(params.model, **params.settings)
    fit = fit_baseline(corpus, settings, params.device, params.seed)
    save_baseline(fit, corpus, **dict(snakemake.output.items()))
