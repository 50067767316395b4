# Choosing and downloading each dataset's edition, and the stop words.
#
# In:  the registry in pivot_analysis/datasets/catalog, and the cache, the mirror, the network or a
#      user's own files
# Out: editions/chosen/{dataset}.json (the corpus), editions/{dataset}.json (also the outputs and
#      ratings that are missing), data/stop_words.json


rule download_corpus:
    """Download the most faithful edition of a dataset that is available, and record the choice."""
    input:
        own=own_corpus,
    output:
        # Kept when the job runs again, which is how the choice lasts until a refresh.
        choice=update(CHOICE),
    log:
        LOGS / "editions/{dataset}.corpus.log",
    benchmark:
        BENCHMARKS / "editions/{dataset}.corpus.tsv"
    priority: 92
    retries: 1
    localrule: True
    conda:
        conda_env("data")
    threads: 1
    resources:
        downloads=1,
        mem_mb=scaled(500),
        runtime=scaled(120),
    params:
        settings=data_settings(*editions.CHOICE_KEYS),
        entry=registry_entry,
        record=lambda wildcards: edition_files([wildcards.dataset])[0],
        code=code("download_corpus"),
    script:
        "../scripts/download_corpus.py"


checkpoint edition:
    """Download a dataset's released outputs and ratings, and complete the record of its edition."""
    input:
        choice=CHOICE,
        # Unread. It orders the downloads: corpora, then stop words, then optional files.
        stop_words=STOP_WORDS,
    output:
        record=update(EDITION),
    log:
        LOGS / "editions/{dataset}.log",
    benchmark:
        BENCHMARKS / "editions/{dataset}.tsv"
    priority: 90
    retries: 1
    localrule: True
    conda:
        conda_env("data")
    threads: 1
    resources:
        downloads=1,
        mem_mb=scaled(500),
        runtime=scaled(120),
    params:
        settings=data_settings("path"),
        entry=registry_entry,
        code=code("edition"),
    script:
        "../scripts/edition.py"


rule stop_words:
    """Get the stop words of the released protocol."""
    output:
        words=update(STOP_WORDS),
    log:
        LOGS / "data/stop_words.log",
    benchmark:
        BENCHMARKS / "data/stop_words.tsv"
    priority: 91
    retries: 1
    localrule: True
    conda:
        conda_env("data")
    threads: 1
    resources:
        downloads=1,
        mem_mb=scaled(200),
        runtime=scaled(30),
    params:
        source=config["stop_words"],
        code=code("stop_words"),
    script:
        "../scripts/stop_words.py"


rule no_data:
    """End a run in which no dataset is available, so that the next run looks again."""
    output:
        never=NO_DATA,
    log:
        LOGS / "editions/none.log",
    benchmark:
        BENCHMARKS / "editions/none.tsv"
    priority: 100
    retries: 0
    localrule: True
    conda:
        conda_env("data")
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(5),
    params:
        records=edition_files(DATASETS),
        choices=choice_files(DATASETS),
        code=code("no_data"),
    script:
        "../scripts/no_data.py"


rule download_data:
    """Put every data file that later jobs read into the cache."""
    input:
        require_some(DATASETS),
        records=edition_files(DATASETS),
        stop_words=STOP_WORDS,
    log:
        LOGS / "data/download.log",
    benchmark:
        BENCHMARKS / f"data/download.{RUN}.tsv"
    priority: 1
    localrule: True
    conda:
        conda_env("data")
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(120),
    params:
        code=code("download_data"),
    script:
        "../scripts/download_data.py"


for target, refreshed in data_stage.refresh_targets(DATASETS).items():

    rule:
        """Choose editions again, and retry the downloads that failed."""
        name:
            target
        input:
            require_refresh_only,
        log:
            LOGS / f"editions/{target}.log",
        benchmark:
            BENCHMARKS / f"editions/{target}.{RUN}.tsv"
        priority: 1
        localrule: True
        conda:
            conda_env("data")
        threads: 1
        resources:
            mem_mb=scaled(500),
            runtime=scaled(120),
        params:
            choices=dict(zip(refreshed, choice_files(refreshed))),
            records=dict(zip(refreshed, edition_files(refreshed))),
            stop_words=str(STOP_WORDS),
            models=model_records(PRETRAINED.values()),
            code=code("refresh"),
        script:
            "../scripts/refresh.py"
