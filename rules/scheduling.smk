# Which jobs go first, which get a GPU, how many run at once, and what the terminal shows.
# This file comes last, since it applies to the rules of all the others.


include: "helpers/scheduling.smk"


for each in workflow.rules:
    # The paper comes first: the evaluation gets the cores that the other jobs leave free.
    if Path(each.snakefile).name != "evaluation.smk":
        each.priority = each.priority or 10
    on_gpu = USES_GPU and "device" in each.params.keys()
    if on_gpu and "gpu" not in each.resources:
        each.resources["gpu"] = 1
    if partition := config["slurm"]["gpu_partition" if on_gpu else "cpu_partition"]:
        each.resources["slurm_partition"] = partition

if LOCAL:
    for resource, limit in local_limits().items():
        if resource not in workflow.global_resources:
            workflow.register_resource(resource, limit)

if workflow.is_main_process and not (OUTPUT.dryrun or OUTPUT.verbose):
    show_progress(logger)
