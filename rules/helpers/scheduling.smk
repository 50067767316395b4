# Names and functions for ../scheduling.smk.

from snakemake.settings.types import DeploymentMethod

from pivot_analysis.classifiers.gpus import installed_gpus
from pivot_analysis.workflow.limits import local_limits
from pivot_analysis.workflow.opening import opening_lines
from pivot_analysis.workflow.opening import probe_device
from pivot_analysis.workflow.progress import show_progress

OUTPUT = workflow.output_settings
LOCAL = workflow.is_main_process and workflow.resource_settings.nodes is None
CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
CPU_ONLY = config["device"] == "cpu" or (CONDA and not CONDA_CUDA)
USES_GPU = not CPU_ONLY and (not LOCAL or bool(installed_gpus()))


def planned_device():
    """The device of the jobs, as far as it can be known where Snakemake itself runs."""
    if config["device"] == "cpu":
        return "cpu"
    if CPU_ONLY:
        return "cpu, since the conda environments are CPU builds. For a GPU, set conda_cuda to true"
    if CONDA or not LOCAL:
        return f"{config['device']}. Each job tests its GPU, and says so if it cannot use it"
    return probe_device(config["device"])


def print_opening():
    """Say what a run will work on, unless it only downloads or draws."""
    jobs = workflow.dag.needrun_jobs()
    computes = any(job.is_checkpoint or "device" in job.rule.params.keys() for job in jobs)
    fetches = any(str(t).startswith(("download", "refresh")) for t in workflow.dag_settings.targets)
    if computes and not fetches:
        records = map(Edition.load_if_valid, edition_files(DATASETS))
        print(opening_lines(dict(zip(DATASETS, records)), planned_device()), file=sys.stderr)
