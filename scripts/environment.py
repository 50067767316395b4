import sys

from pivot_analysis.workflow.job import logged

with logged(snakemake):
    print(f"The {snakemake.wildcards.kind} stages run in {sys.prefix}, on Python {sys.version}.")
