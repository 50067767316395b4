# Pivot words, the pivot classifier and the precision-recall histogram (Algorithms 1 to 3).
#
# In:  data/{dataset}/corpus, data/stop_words.json
# Out: pivots/{dataset}/{protocol}/: the lexicon, the whole grid, the histogram and the predictions


rule pivots:
    """Mine one dataset's pivots under both protocols."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
        stop_words=RESULTS / "data/stop_words.json",
    output:
        paper=directory(RESULTS / "pivots/{dataset}/paper"),
        released=directory(RESULTS / "pivots/{dataset}/released"),
    log:
        LOGS / "pivots/{dataset}.log",
    benchmark:
        BENCHMARKS / "pivots/{dataset}.tsv"
    priority: 20  # as for `prepare`
    conda:
        conda_env("analysis")
    threads: 2
    resources:
        processors=1,
        mem_mb=scaled(1000, per_mb=2),
        runtime=scaled(10, per_mb=0.01),
    params:
        settings=settings("pivots"),
        seed=dataset_seed,
        code=code("pivots"),
    script:
        "../scripts/pivots.py"
