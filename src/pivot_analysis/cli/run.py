"""`pivots run`: the workflow, in the current folder."""

import argparse

from pivot_analysis.workflow.launcher import run_snakemake


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "pivots run [SNAKEMAKE FLAGS] [TARGET ...]"
    parser.epilog = (
        "Settings come from a config.yaml in this folder, where it differs from the shipped one. "
        "Targets: all (the default), reproduction, a dataset's name, transfer, download, refresh."
    )


def run(args: argparse.Namespace) -> int:
    return run_snakemake(args.snakemake)
