# Words or structure, beyond the audit: under a pretrained judge, and over training.
#
# In:  audit/{dataset}, evaluation/{dataset}/scores, and the dev rewrites of CG and CA
# Out: hybrids/{dataset}/ and transfer/{dataset}/structure.parquet


include: "helpers/structure.smk"


rule rejudge:
    """Ask the pretrained style classifier which edits carry each system's successes."""
    input:
        audit=RESULTS / "audit/{dataset}",
        scores=SCORES,
        systems=RESULTS / "data/{dataset}/systems.json",
        models=MODEL_RECORD,
    output:
        folder=directory(REJUDGED),
    log:
        LOGS / "hybrids/{dataset}.log",
    benchmark:
        BENCHMARKS / "hybrids/{dataset}.tsv"
    priority: 1
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(2000),
        runtime=scaled(20),
    params:
        evaluation=settings("evaluation"),
        sizes=lambda wildcards: settings("audit")(wildcards)["rejudged_pairs"],
        device=config["device"],
        seed=dataset_seed,
        code=code("rejudge"),
    script:
        "../scripts/rejudge.py"


rule training_structure:
    """Find the tree distances, the hybrids and the kinds of the dev rewrites at every check."""
    input:
        corpus=RESULTS / "data/{dataset}/corpus",
        stop_words=RESULTS / "data/stop_words.json",
        pivots=RESULTS / "pivots/{dataset}/paper",
        dev=run_files("dev_outputs.parquet"),
    output:
        table=RESULTS / "transfer/{dataset}/structure.parquet",
    log:
        LOGS / "transfer/{dataset}.structure.log",
    benchmark:
        BENCHMARKS / "transfer/{dataset}.structure.tsv"
    conda:
        conda_env("syntax")
    threads: 1
    resources:
        processors=1,
        mem_mb=scaled(2000, per_mb=4),
        runtime=scaled(20, per_mb=0.02),
    params:
        pivots=settings("pivots"),
        settings=settings("audit"),
        parser=installed_parser,
        seed=dataset_seed,
        code=code("training_structure"),
    script:
        "../scripts/training_structure.py"
