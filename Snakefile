"""Pivot analysis, from download to final figure. The settings are in config.yaml."""

from pathlib import Path

from snakemake.utils import min_version

min_version("9.10")


configfile: Path(workflow.basedir) / "config.yaml"


if Path("config.yaml").exists():

    configfile: "config.yaml"


include: "rules/common.smk"


for stage in "data pivots baselines transfer audit study evaluation report targets".split():
    if (BASE / "rules" / f"{stage}.smk").exists():

        include: f"rules/{stage}.smk"


rule all:
    default_target: True
    input:
        require_some(ANALYSED),
        edition_files(DATASETS),
        REPORT_OUTPUTS,
        finished_outputs,
    localrule: True


onsuccess:
    print(closing_message(), file=sys.stderr)
