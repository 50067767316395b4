# Names and params functions for ../agreement.smk.

from pivot_analysis.datasets.registry import digest

RATINGS = RESULTS / "ratings"
RATED_SETS = SOURCES.registry.rated_sets
RATED_CORPORA = list(dict.fromkeys(name for each in RATED_SETS.values() for name in each.corpora))
RATED_MODEL_NAMES = sorted(
    {
        name
        for options in evaluation_plan.shipped_options(config["evaluation"]["scorers"])
        for name in options.models.values()
    }
)


def pinned_edition(wildcards):
    """A params function: the edition that the config pins for the job's corpus, if any."""
    return data_stage.picked(config["datasets"].get(wildcards.corpus) or {}, ["edition"])


def rated_entry(wildcards):
    """A params function: a digest of what the registry says about a corpus and its rated sets."""
    sets = {name: each for name, each in RATED_SETS.items() if wildcards.corpus in each.corpora}
    files = [SOURCES.registry.file(file) for each in sets.values() for file in each.references()]
    return digest([SOURCES.registry.digest(wildcards.corpus), sets, files])
