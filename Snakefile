# Pivot analysis, from download to final figure. The settings are in config.yaml.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir) / "config.yaml"


# One in the working folder changes single keys.
if Path("config.yaml").exists():

    configfile: "config.yaml"


include: "rules/common.smk"
include: "rules/terminal.smk"
include: "rules/resources.smk"
include: "rules/downloads.smk"
include: "rules/data.smk"
include: "rules/classifiers.smk"
include: "rules/transfer.smk"
include: "rules/evaluation.smk"
include: "rules/audit.smk"
include: "rules/study.smk"
include: "rules/agreement.smk"
include: "rules/word_meanings.smk"
include: "rules/report.smk"
include: "rules/targets.smk"


report: "rules/captions/own.rst" if are_own(DATASETS) else "rules/captions/workflow.rst"


rule all:
    """Build the tables, the figures, the evaluation and the report."""
    default_target: True
    input:
        edition_files(DATASETS),
        RESULTS / "report.html",
    localrule: True


onstart:
    drop_default_rate_limit()
    print_opening()


onsuccess:
    print(closing_message(), file=sys.stderr)
