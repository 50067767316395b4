# What the rules ask for, and how much a local run may use at once. `--set-resources` overrides a
# rule by itself. The functions here also give way to `--default-resources` and `--resources`.

from snakemake.settings.types import DeploymentMethod

from pivot_analysis.workflow import machine

FLAGS = workflow.resource_settings
LOCAL = workflow.is_main_process and FLAGS.nodes is None
CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
CONDA_CUDA = config["conda_cuda"] or config["device"] == "cuda"
CPU_ONLY = config["device"] == "cpu" or (CONDA and not CONDA_CUDA)
LIMITS = machine.local_limits(use_gpus=not CPU_ONLY) if LOCAL else {}
USES_GPU = "gpu" in LIMITS if LOCAL else not CPU_ONLY

# One download at a time, so that the priorities put every corpus before any optional file.
for resource, limit in {"downloads": 1, **LIMITS}.items():
    if resource not in workflow.global_resources:
        workflow.register_resource(resource, limit)


def conda_env(kind):
    """The environment file of a kind of stage."""
    cuda = CONDA_CUDA and kind in ("torch", "evaluation")
    return str(BASE / "envs" / (f"{kind}-cuda.yaml" if cuda else f"{kind}.yaml"))


def megabytes(paths):
    """The size of files and folders. Those that are not built yet count as empty."""
    files = [file for path in map(Path, paths) for file in (path, *path.glob("*"))]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def scaled(base, per_mb=0.0):
    """A resource function: `base`, plus `per_mb` for each MB of input, times the attempt."""
    return lambda wildcards, input, attempt: int((base + per_mb * megabytes(input)) * attempt)


def by_size(small, paper, grows=True):
    """A resource function that depends on the size of the model, and if it `grows` on the attempt."""

    def amount(wildcards, input, attempt):
        size = transfer_plan.resolved_size(
            section_of(wildcards.dataset, "transfer")["size"], USES_GPU
        )
        chosen = paper if size == "paper" else small
        return chosen(wildcards, input, attempt if grows else 1)

    return amount


def at_most(threads):
    """That many threads, if a local run has as many processors."""
    return min(threads, LIMITS.get("processors", threads))


def cnn_threads(wildcards, input):
    """One thread on a small corpus, whose result then never depends on --cores. Else up to four."""
    return 1 if megabytes(input) < 100 else at_most(4)


def default_or(name, value, wildcards, job):
    """What `--default-resources` gives the resource `name`, or else `value`."""
    defaults = dict(FLAGS.default_resources or {})
    return defaults[name].evaluate(wildcards, **job).value if name in defaults else value


def one_gpu(wildcards, **job):
    """A resource function: a GPU if the run uses any, unless the user's `gres` asks for it."""
    given = {
        **(FLAGS.default_resources or {}),
        **FLAGS.overwrite_resources.get(job["rulename"], {}),
    }
    in_gres = not LOCAL and "gres" in given and "gpu" in given["gres"].raw
    return default_or("gpu", 1 if USES_GPU and not in_gres else None, wildcards, job)


def cpu_partition(wildcards, **job):
    """A resource function: the Slurm partition of a job without a GPU."""
    return default_or("slurm_partition", config["slurm"]["cpu_partition"], wildcards, job)


def gpu_partition(wildcards, **job):
    """A resource function: the Slurm partition of a job that takes a GPU if the run uses any."""
    partition = config["slurm"]["gpu_partition" if USES_GPU else "cpu_partition"]
    return default_or("slurm_partition", partition, wildcards, job)


def planned_device():
    """The device of the jobs, as far as it can be known where Snakemake itself runs."""
    if config["device"] == "cpu":
        return "cpu"
    if CPU_ONLY:
        return "cpu, since the conda environments are CPU builds. For a GPU, set conda_cuda to true"
    if LOCAL and not CONDA:
        return machine.probe_device(config["device"])
    if USES_GPU:
        return "cuda. Each job tests its GPU, and says so if it cannot use it"
    return "cpu, since no GPU was found"


def drop_default_rate_limit():
    """Local jobs need no limit on submissions, and no flag turns Snakemake's own off.

    Under a limit, each finished job starts one more timer that wakes the scheduler every second
    to evaluate the params and resources of all waiting jobs.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if workflow.local_exec and limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
