# What a run prints when it starts and when it ends.


def planned_datasets():
    """The datasets that this run has jobs for."""
    named = {job.wildcards.get("dataset") for job in workflow.dag.needrun_jobs()}
    return [name for name in DATASETS if name in named]


def planned_training():
    """The datasets that this run trains on. Until a checkpoint has run, its jobs are unknown."""
    targets = set(workflow.dag_settings.targets) or {"all"}
    names = []
    for job in workflow.dag.needrun_jobs():
        name = job.wildcards.get("dataset")
        is_wanted = targets & {"all", "reproduction", "transfer", name}
        if job.name == "train_transfer" or (job.is_checkpoint and is_wanted and is_trained(name)):
            names.append(name)
    return [name for name in DATASETS if name in names]


def print_opening():
    """Say what a run will work on, unless it only downloads or draws."""
    jobs = workflow.dag.needrun_jobs()
    computes = any(job.is_checkpoint or "device" in job.rule.params.keys() for job in jobs)
    fetches = any(str(t).startswith(("download", "refresh")) for t in workflow.dag_settings.targets)
    if computes and not fetches:
        datasets = planned_datasets()
        records = dict(zip(datasets, map(Edition.load_if_valid, edition_files(datasets))))
        sizes = {name: section_of(name, "transfer")["size"] for name in planned_training()}
        is_own = are_own(datasets or DATASETS)
        print(terminal.opening_lines(records, planned_device(), sizes, is_own), file=sys.stderr)


def parser_message():
    """How to get the parsers that the run had to do without. Under conda, the page says so."""
    models = {section_of(name, "audit").get("parser") for name in ANALYSED}
    missing = [] if CONDA else [m for m in sorted(filter(None, models)) if not parsers.locate(m)]
    return "\n".join(f"There are no tree distances. {parsers.how_to_get(m)}" for m in missing)


def closing_message():
    """What a successful run ends with."""
    targets = list(workflow.dag_settings.targets)
    named = [name for name in DATASETS if name in targets]
    notes = [
        data_stage.closing_message(edition_files(named or DATASETS), STOP_WORDS, SOURCES),
        evaluation_plan.closing_message(MODEL_RECORDS),
    ]
    answered = [n for n in named if (BENCHMARKS / f"datasets/{n}.answer.{RUN}.tsv").exists()]
    logs = [LOGS / f"datasets/{name}.answer.log" for name in answered]
    if terminal.builds_report(targets):
        logs.append(LOGS / "page.log")
    answers = [log.read_text().rstrip() for log in logs if log.exists()]
    what_next = terminal.what_next(targets, RESULTS)
    if answers or what_next:
        notes += [parser_message(), *answers, what_next]
    return "\n".join(filter(None, notes))
