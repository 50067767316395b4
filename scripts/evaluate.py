from pivot_analysis.workflow.job import announce, logged

with logged(snakemake):
    from pathlib import Path

    from pivot_analysis.api.reading import read_training
    from pivot_analysis.corpus.corpus import Corpus
    from pivot_analysis.datasets.pairs import load_pairs
    from pivot_analysis.datasets.records import load_system_info
    from pivot_analysis.evaluation.options import default_cache
    from pivot_analysis.evaluation.own_scores import load_scores
    from pivot_analysis.evaluation.pairs import as_measured
    from pivot_analysis.evaluation.result import DatasetEvaluation
    from pivot_analysis.evaluation.run import run_evaluation
    from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
    from pivot_analysis.evaluation.scorers.resources import load_resources
    from pivot_analysis.evaluation.scorers.scorer_set import Scorers
    from pivot_analysis.inputs.options import CorpusOptions
    from pivot_analysis.inputs.pairs import held_out_sources
    from pivot_analysis.options import options_from
    from pivot_analysis.workflow import evaluation as plan

    inputs, params = snakemake.input, snakemake.params
    corpus = Corpus.load(inputs.corpus)
    infos = load_system_info(inputs.systems)
    asked = plan.scorer_options(params.settings, params.seed, params.device)
    options = plan.available(asked, inputs.models)
    warnings = list(plan.missing_models(inputs.models).values())
    if warnings:
        warnings.append("The scorers that were asked for are unavailable. These are `local`.")
    resources = load_resources(options, fit=None if warnings else params.settings["fit"])
    systems = as_measured(load_pairs(inputs.pairs, infos), resources.recipe)

    def written(positions):
        """A user's own sentences, whose case the encoded corpus does not keep."""
        reading = options_from(CorpusOptions, params.data)
        path = Path(params.data["path"]).expanduser()
        return read_training(path, reading, params.seed).written(positions)

    runner = ModelRunner(params.device, default_cache(snakemake.config["cache"]))
    as_written = written if "path" in params.data else None
    result = run_evaluation(
        corpus,
        systems,
        Scorers.fit(corpus, held_out_sources(systems), resources, runner, as_written),
        human=[name for name, info in infos.items() if info.kind == "human"],
        scores=load_scores(params.settings["scores"]),
        sample=params.settings.get("sources"),
        warnings=warnings,
    )

    facts = {key: getattr(corpus.info, key) for key in ("dataset", "edition", "kind", "offensive")}
    sampled = len(result.sentences) < sum(len(system.pairs) for system in systems)
    DatasetEvaluation(result, **facts, sampled=sampled).save(Path(snakemake.output.folder))
    own = tuple(f"{name}:" for name, info in infos.items() if info.kind == "user")
    for warning in result.warnings:
        (announce if warning.startswith(own) else print)(f"Warning: {warning}")
