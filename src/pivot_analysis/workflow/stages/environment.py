"""The `environment` stage: log which interpreter a kind of stage runs in."""

import sys


def environment(kind: str) -> None:
    """Snakemake has built the conda environment by the time that this runs in it."""
    print(f"The {kind} stages run in {sys.prefix}, on Python {sys.version}.")
