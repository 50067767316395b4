# The names, params functions and input functions of the rules.

import re
import sys
import time
from pathlib import Path

from pivot_analysis.audit.structure import install as parsers
from pivot_analysis.datasets import editions
from pivot_analysis.datasets.records import Edition
from pivot_analysis.datasets.registry import digest
from pivot_analysis.datasets.sources import Sources
from pivot_analysis.workflow import config as configuration
from pivot_analysis.workflow import data as data_stage
from pivot_analysis.workflow import evaluation as evaluation_plan
from pivot_analysis.workflow import terminal
from pivot_analysis.workflow import transfer as transfer_plan
from pivot_analysis.workflow.config import config_errors
from pivot_analysis.workflow.digest import code_digest

BASE = Path(workflow.basedir)

with config_errors():
    config.update(configuration.checked_config(config, BASE / "schemas"))
    SOURCES = Sources.from_config(config)
    data_stage.check_datasets(config["datasets"], SOURCES)
    TRANSFER_DATASETS = configuration.trained_datasets(config)

DATASETS = configuration.included_datasets(config)
ANALYSED = data_stage.analysed_datasets(DATASETS, config["datasets"], SOURCES)
PROTOCOLS = ["paper", "released"]
BASELINES = ["logistic", "cnn", "logistic_capped"]
# In the name of a benchmark, this makes a rule without outputs run whenever it is asked for.
RUN = time.time_ns()

RESULTS = Path(config["results"])
LOGS = RESULTS / "logs"
BENCHMARKS = RESULTS / "benchmarks"
CHOICE = RESULTS / "editions/chosen/{dataset}.json"
EDITION = RESULTS / "editions/{dataset}.json"
NO_DATA = RESULTS / "editions/none"
STOP_WORDS = RESULTS / "data/stop_words.json"
CORPUS = RESULTS / "data/{dataset}/corpus"
PIVOTS = RESULTS / "pivots/{dataset}"
SWAP = RESULTS / "swap/{dataset}"
STUDY = RESULTS / "study/{dataset}"
AUDIT = RESULTS / "audit/{dataset}"
TRANSFER = RESULTS / "transfer/{dataset}"
REJUDGED = RESULTS / "hybrids/{dataset}"
ONE_DATASET = RESULTS / "datasets/{dataset}"
SCORES = RESULTS / "evaluation/{dataset}/scores"
MODEL_RECORD = RESULTS / "models/{pretrained}.json"


wildcard_constraints:
    dataset="|".join(map(re.escape, config["datasets"])),


if workflow.is_main_process:
    terminal.show_progress(logger, workflow.output_settings)


# Settings, for params


def code(script):
    """A digest of scripts/<script>.py and the library code it uses."""
    return code_digest(BASE / "scripts" / f"{script}.py")


def section_of(dataset, section):
    """A config section with one dataset's overrides."""
    return configuration.dataset_settings(config, dataset, section)


def settings(section):
    """A params function: a config section with the job's dataset's overrides applied."""
    return lambda wildcards: section_of(wildcards.dataset, section)


def dataset_seed(wildcards):
    """A params function: the seed of the job's dataset."""
    return configuration.dataset_seed(config, wildcards.dataset)


def dataset_entry(dataset):
    """A dataset's settings in the config."""
    return config["datasets"][dataset] or {}


def are_own(datasets):
    """Whether all come from a user's files. Nothing about the paper is then built unasked."""
    entries = map(dataset_entry, datasets)
    return all(entry.get("path") and not entry.get("synthetic") for entry in entries)


def data_settings(*keys):
    """A params function: these settings of the job's dataset, so that others rerun nothing."""
    return lambda wildcards: data_stage.picked(dataset_entry(wildcards.dataset), keys)


def registry_entry(wildcards):
    """A params function: a digest of what the registry says about the job's dataset."""
    own = dataset_entry(wildcards.dataset).get("path")
    return None if own else SOURCES.registry.digest(wildcards.dataset)


def baseline_settings(model):
    """A params function: only what `model` uses, so that one model's settings rerun one job."""

    def chosen(wildcards):
        section = settings("baselines")(wildcards)
        return {"model": model, "recipe": section["recipe"], "overrides": section[model] or {}}

    return chosen


def installed_parser(wildcards):
    """A params function that changes when the dataset's parser is installed or replaced."""
    return parsers.fingerprint(settings("audit")(wildcards).get("parser"))


# Data


def choice_files(datasets):
    """The records of the chosen corpora, which say nothing about optional files."""
    return expand(str(CHOICE), dataset=datasets)


def edition_files(datasets):
    """The checkpoints' outputs. A rule that lists them lets all downloads start at once."""
    return expand(str(EDITION), dataset=datasets)


def is_available(dataset):
    """Whether the checkpoint found an edition of the dataset. For use in input functions."""
    return Edition.load(checkpoints.edition.get(dataset=dataset).output.record).available


def available_datasets(datasets):
    """Those of `datasets` that are available. For use in input functions."""
    return [dataset for dataset in datasets if is_available(dataset)]


def require_some(datasets):
    """An input function that ends the run if none of `datasets` is available."""
    return lambda wildcards: [NO_DATA] if datasets and not available_datasets(datasets) else []


def require_refresh_only(wildcards):
    """An input function that ends a run in which a refresh is not the only target."""
    if others := set(workflow.dag_settings.targets) - set(data_stage.refresh_targets(DATASETS)):
        # It could change an edition under a job that is reading it.
        raise WorkflowError(f"A refresh must run on its own. Run it first, then '{min(others)}'.")
    return []


def own_corpus(wildcards):
    """An input function: the files of a user's own dataset."""
    return data_stage.own_files([dataset_entry(wildcards.dataset)])


def own_systems(wildcards):
    """An input function: the files of the systems that a user added to a dataset."""
    return data_stage.own_files((dataset_entry(wildcards.dataset).get("systems") or {}).values())


# Training


def is_trained(dataset):
    """Whether the dataset has CG and CA: this run asks for them, or an earlier one made them."""
    if dataset not in TRANSFER_DATASETS:
        return False
    if "transfer" in workflow.dag_settings.targets:
        return True
    if configuration.is_trained_by_default(config, dataset):
        return True
    outputs = expand(TRANSFER / "{run}/outputs.tsv", dataset=dataset, run=transfer_plan.MODELS)
    return all(Path(path).exists() for path in outputs)


def model_files(name):
    """An input function: one file of our CG and of our CA, if the job's dataset has them."""
    paths = [TRANSFER / run / name for run in transfer_plan.MODELS]
    return lambda wildcards: paths if is_trained(wildcards.dataset) else []


def run_files(name, dataset):
    """One file of each of a dataset's runs, the ablation included."""
    runs = transfer_plan.runs(section_of(dataset, "transfer"))
    return expand(TRANSFER / "{run}" / name, dataset=dataset, run=runs)


def shared_warmup(wildcards):
    """An input function: the ablation waits for CA, and starts from its warm-up."""
    return [] if wildcards.run in transfer_plan.MODELS else [TRANSFER / "ca/summary.json"]


# The evaluation


def model_records(uses):
    """The records of some pretrained models."""
    return expand(str(MODEL_RECORD), pretrained=sorted({*map(evaluation_plan.record_name, uses)}))


def dataset_models(wildcards):
    """An input function: the records of the models that the dataset's evaluation may load."""
    return model_records(evaluation_plan.models_of(section_of(wildcards.dataset, "evaluation")))


def evaluation_outputs(datasets):
    """The last file of the scores of those datasets that are evaluated. For input functions."""
    evaluated = available_datasets(name for name in datasets if name in EVALUATED)
    return expand(SCORES / "summary.json", dataset=evaluated)


def pinned_edition(wildcards):
    """A params function: the edition that the config pins for the job's corpus, if any."""
    return data_stage.picked(config["datasets"].get(wildcards.corpus) or {}, ["edition"])


def rated_entry(wildcards):
    """A params function: a digest of what the registry says about a corpus and its rated sets."""
    sets = {name: each for name, each in RATED_SETS.items() if wildcards.corpus in each.corpora}
    files = [SOURCES.registry.file(file) for each in sets.values() for file in each.references()]
    return digest([SOURCES.registry.digest(wildcards.corpus), sets, files])


EVALUATED = [dataset for dataset in DATASETS if section_of(dataset, "evaluation")["enabled"]]
RATED_SETS = SOURCES.registry.rated_sets
RATED_CORPORA = [
    name
    for name in dict.fromkeys(name for each in RATED_SETS.values() for name in each.corpora)
    if section_of(name, "evaluation")["ratings"]
]
RATED_SCORERS = evaluation_plan.rated_sets(config["evaluation"])
EXAMPLE = [RESULTS / "evaluation/example.parquet"] if EVALUATED and not are_own(DATASETS) else []
with config_errors():
    SECTIONS = [section_of(name, "evaluation") for name in EVALUATED]
    USED = [model for section in SECTIONS for model in evaluation_plan.models_of(section)]
    EXAMPLE_SCORERS = evaluation_plan.example_scorers(USED)
RATED_USED = evaluation_plan.models_of_sets(RATED_SCORERS)
PRETRAINED = {evaluation_plan.record_name(use): use for use in (*USED, *RATED_USED)}
MODEL_RECORDS = model_records(USED)


# Results that span datasets. A job with a `dataset` wildcard covers that one alone.


def covered(wildcards, datasets):
    """Those of `datasets` that the job covers."""
    return [name for name in datasets if wildcards.get("dataset", name) == name]


def each_analysed(path):
    """An input function: `path` for each available dataset that has a pivot analysis."""
    return lambda wildcards: expand(path, dataset=available_datasets(covered(wildcards, ANALYSED)))


def trained_among(wildcards, datasets):
    """Those of `datasets` that the job covers, and that have CG and CA."""
    return available_datasets(filter(is_trained, covered(wildcards, datasets)))


def each_trained(path, datasets):
    """An input function: `path` for each of `datasets` that has CG and CA."""
    return lambda wildcards: expand(path, dataset=trained_among(wildcards, datasets))


def run_summaries(wildcards):
    """An input function: the summary of every run of CG and CA."""
    trained = trained_among(wildcards, DATASETS)
    return [path for name in trained for path in run_files("summary.json", name)]


def rejudged_outputs(wildcards):
    """An input function: the hybrids of the datasets whose style classifier is pretrained."""
    judged = []
    for dataset in covered(wildcards, ANALYSED):
        if dataset in EVALUATED and evaluation_plan.can_rejudge(section_of(dataset, "evaluation")):
            judged.append(dataset)
    return expand(REJUDGED / "hybrids.parquet", dataset=available_datasets(judged))


def unanalysed_systems(wildcards):
    """An input function: the systems of the evaluated datasets that no summary covers."""
    names = [name for name in covered(wildcards, EVALUATED) if name not in ANALYSED]
    return expand(RESULTS / "data/{dataset}/systems.json", dataset=available_datasets(names))


def for_datasets(always, of_the_paper):
    """An input function: a page's files. Those `of_the_paper` are left out for a user's data."""

    def files(wildcards):
        if wildcards.get("dataset") and wildcards.dataset not in ANALYSED:
            return []
        paths = [*always] if are_own(covered(wildcards, DATASETS)) else [*always, *of_the_paper]
        return [str(path).replace("{dataset}", wildcards.get("dataset", "")) for path in paths]

    return files


def dataset_results(dataset):
    """The inputs of a dataset's target. For use in input functions."""
    if not is_available(dataset):
        return {}
    folder = RESULTS / "datasets" / dataset
    return {
        "summary": folder / "summary",
        "page": folder / "report.html",
        "editions": edition_files([dataset]),
        "scores": evaluation_outputs([dataset]),
    }


def table_files(folder, *names):
    """Outputs: these tables, by number or name, in each format."""
    stems = [f"table{name}" if isinstance(name, int) else name for name in names]
    return [folder / f"{stem}.{ext}" for stem in stems for ext in ("csv", "md", "tex")]


def figure_files(folder, names, ext):
    """Outputs: these figures in one format."""
    return [folder / f"{name}.{ext}" for name in names]


def captioned_figures(names):
    """Outputs: these figures as PNG, each with its caption in Snakemake's own report."""
    files = []
    for name in names:
        path = RESULTS / f"figures/{name}.png"
        files.append(report(path, caption=f"captions/{name}.rst", category="Figures"))
    return files
