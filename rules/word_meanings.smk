# The target `word_meanings`: the table of style words that ships in the package. No other rule
# reads it.
#
# In:  people's word labels and everyday text in the registry, and a pretrained encoder
# Out: word_meanings/meanings.parquet, and held_out.csv (the AUC of each task)


rule word_meanings:
    """Fit a model to people's word labels, and say of each English word whether it is style."""
    output:
        table=RESULTS / "word_meanings/meanings.parquet",
        agreement=RESULTS / "word_meanings/held_out.csv",
    log:
        LOGS / "word_meanings.log",
    benchmark:
        BENCHMARKS / "word_meanings.tsv"
    priority: 1
    localrule: True
    conda:
        conda_env("evaluation")
    threads: 1
    resources:
        downloads=1,
        mem_mb=scaled(3000),
        runtime=scaled(30),
    params:
        files=digest(SOURCES.registry.resources),
        code=code("word_meanings"),
    script:
        "../scripts/word_meanings.py"
