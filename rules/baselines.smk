# The logistic and CNN baselines of Table 2, and the logistic one under the authors' recipe.
#
# In:  data/{dataset}/corpus
# Out: baselines/{dataset}/{model}.parquet (a prediction per dev and test sentence), {model}.json
#      (settings, epochs, device, accuracies), weights.parquet (the logistic weight of each word)


include: "helpers/baselines.smk"


rule baseline_cnn:
    """Train one baseline, and predict the dev and test sentences."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
    output:
        predictions=RESULTS / "baselines/{dataset}/cnn.parquet",
        record=RESULTS / "baselines/{dataset}/cnn.json",
    log:
        LOGS / "baselines/{dataset}.cnn.log",
    benchmark:
        BENCHMARKS / "baselines/{dataset}.cnn.tsv"
    conda:
        conda_env("torch")
    threads: cnn_threads
    resources:
        processors=lambda wildcards, threads: threads,
        mem_mb=scaled(2000, per_mb=2),
        runtime=scaled(30, per_mb=0.1),
    params:
        settings=baseline_settings("cnn"),
        device=config["device"],
        seed=dataset_seed,
        code=code("baseline"),
    script:
        "../scripts/baseline.py"


use rule baseline_cnn as baseline_logistic with:
    output:
        predictions=RESULTS / "baselines/{dataset}/logistic.parquet",
        record=RESULTS / "baselines/{dataset}/logistic.json",
        weights=RESULTS / "baselines/{dataset}/weights.parquet",
    log:
        LOGS / "baselines/{dataset}.logistic.log",
    benchmark:
        BENCHMARKS / "baselines/{dataset}.logistic.tsv"
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1500, per_mb=3),
        runtime=scaled(10, per_mb=0.03),
    params:
        settings=baseline_settings("logistic"),


use rule baseline_cnn as baseline_logistic_capped with:
    output:
        predictions=RESULTS / "baselines/{dataset}/logistic_capped.parquet",
        record=RESULTS / "baselines/{dataset}/logistic_capped.json",
    log:
        LOGS / "baselines/{dataset}.logistic_capped.log",
    benchmark:
        BENCHMARKS / "baselines/{dataset}.logistic_capped.tsv"
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1500, per_mb=2),
        runtime=scaled(10, per_mb=0.01),
    params:
        settings={"model": "logistic", "recipe": "authors"},
