# Preparing each dataset's corpus and its systems' released outputs.
#
# In:  the records in editions/, and the files that they name
# Out: data/{dataset}/corpus, data/{dataset}/released.parquet and released.json (system outputs),
#      evaluation/{dataset}/ratings.parquet


rule prepare:
    """Clean, split and encode a dataset's corpus."""
    input:
        record=CHOICE,
    output:
        corpus=directory(RESULTS / "data/{dataset}/corpus"),
    log:
        LOGS / "data/{dataset}.prepare.log",
    benchmark:
        BENCHMARKS / "data/{dataset}.prepare.tsv"
    # On two cores this job needs both, so behind longer jobs it would hold up its whole dataset.
    priority: 30
    conda:
        conda_env("data")
    threads: 2
    resources:
        processors=1,
        mem_mb=data_stage.scaled_by_record(800, per_mb=1.5),
        runtime=data_stage.scaled_by_record(10, per_mb=0.02),
    params:
        settings=data_settings("path", *data_stage.READER_KEYS),
        entry=registry_entry,
        seed=dataset_seed,
        code=code("prepare"),
    script:
        "../scripts/prepare.py"


rule released:
    """Read the outputs of the released systems, and of those in the config, into one table."""
    input:
        record=EDITION,
        corpus=RESULTS / "data/{dataset}/corpus",
        own=own_systems,
    output:
        pairs=RESULTS / "data/{dataset}/released.parquet",
        systems=RESULTS / "data/{dataset}/released.json",
    log:
        LOGS / "data/{dataset}.released.log",
    benchmark:
        BENCHMARKS / "data/{dataset}.released.tsv"
    conda:
        conda_env("data")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(1000, per_mb=1),
        runtime=scaled(10),
    params:
        settings=data_settings("path", "synthetic", "systems"),
        entry=registry_entry,
        code=code("released"),
    script:
        "../scripts/released.py"


rule ratings:
    """Match the public human ratings of a dataset to its released outputs."""
    input:
        record=EDITION,
        released=RESULTS / "data/{dataset}/released.parquet",
    output:
        ratings=RESULTS / "evaluation/{dataset}/ratings.parquet",
    log:
        LOGS / "evaluation/{dataset}.ratings.log",
    benchmark:
        BENCHMARKS / "evaluation/{dataset}.ratings.tsv"
    localrule: True
    conda:
        conda_env("data")
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        code=code("ratings"),
    script:
        "../scripts/ratings.py"
