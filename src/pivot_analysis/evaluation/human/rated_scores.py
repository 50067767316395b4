"""One corpus's rated outputs and cheats on its task, and their scores under each set of scorers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.datasets.declarations import RatedSet
from pivot_analysis.datasets.editions import fetch_optional_files
from pivot_analysis.datasets.prepare import declared_corpus
from pivot_analysis.datasets.ratings import load_rated_set
from pivot_analysis.datasets.released import collect_systems
from pivot_analysis.datasets.sources import Sources, Unavailable
from pivot_analysis.evaluation.controls import cheats, sample_sources
from pivot_analysis.evaluation.options import ScorerOptions
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.scorers.resources import load_resources, load_words
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.evaluation.withholding import scorer_faults

CHEAT_SOURCES = 100
_PAIR = ["system", "source", "output", "target"]
_STYLE_WORDS = {"sentiment": "sentiment", "Shakespeare": "archaic"}
"""The outside list that suits a task, for the comparison of masks."""


def rated_data(
    name: str, edition: str | None, sources: Sources, seed: int
) -> tuple[Corpus, pd.DataFrame, pd.DataFrame]:
    """A declared corpus, the rated outputs that are scored on it, and the rivals of its cheats."""
    corpus, record = declared_corpus(name, sources, seed, edition)
    record = fetch_optional_files(record, {}, sources)
    if record.missing_systems:
        raise Unavailable.of([*map(Unavailable, record.missing_systems.values())], record.title)
    released, _ = collect_systems(record, {}, corpus.classes, sources)
    tables = []
    for key, declared in sources.registry.rated_sets.items():
        if name in declared.corpora:
            table = load_rated_set(declared, released, sources)
            table = sample_sources(table, declared.sources or len(table), seed)
            table = table[table["corpus"] == name]
            tables.append(table.assign(rated_set=key, english=declared.english))
    rated = pd.concat(tables, ignore_index=True)
    return corpus, rated, _rivals_of_cheats(rated, released, sources.registry.rated_sets, seed)


def _rivals_of_cheats(
    rated: pd.DataFrame, released: pd.DataFrame, declared: Mapping[str, RatedSet], seed: int
) -> pd.DataFrame:
    """The outputs of the systems that a set lists under `cheats`, for one sample of sources.

    Rated sources are taken if the systems rewrote enough of them.
    """
    for name, rows in rated.groupby("rated_set", sort=False):
        if not (systems := declared[str(name)].cheats):
            continue
        are_released = set(systems) <= set(released["system"])
        known = released if are_released else rows.assign(system=rows["systems"])
        known = known[_PAIR].astype(object).assign(key=normalize(known["source"]))
        each = [known[known["system"] == s].drop_duplicates(["key", "target"]) for s in systems]
        shared = set.intersection(*(set(pairs["key"]) for pairs in each))
        if len(both := shared & set(normalize(rows["source"]))) >= CHEAT_SOURCES:
            shared = both
        samples = (sample_sources(p[p["key"].isin(shared)], CHEAT_SOURCES, seed) for p in each)
        return pd.concat(samples)[_PAIR].assign(task=rows["task"].iloc[0])
    return pd.DataFrame(columns=[*_PAIR, "task"])


def score_rated(
    corpus: Corpus,
    rated: pd.DataFrame,
    rivals: pd.DataFrame,
    options: Sequence[ScorerOptions],
    runner: ModelRunner,
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """The scores of the rated outputs and of the `rivals` with their cheats, and their recipes."""
    judged = pd.concat([rated["source"], rated["reference"], rivals["source"]])
    models = CorpusModels.fit(corpus, judged[judged != ""], load_resources(options[0]))
    tasks = set(rated["task"])
    is_english = rated["english"].all()
    suits = {"sentiment": tasks == {"sentiment"}, "multilingual": not is_english}
    suited = [each for each in options if suits.get(str(each.scorers), is_english)] or options[:1]
    sets = [Scorers(models, load_resources(each), runner) for each in suited]
    masking = replace(models, style_words=load_words(_STYLE_WORDS.get(min(tasks))))
    seed, tricks = options[0].seed, rivals
    if len(rivals):
        first = rivals[rivals["system"] == rivals["system"].iloc[0]]
        made = cheats(first, models, seed)
        tricks = pd.concat([rivals.assign(control=False), made], ignore_index=True)
        tricks = tricks.assign(task=rivals["task"].iloc[0], corpus=rated["corpus"].iloc[0])

    def scores(pairs: pd.DataFrame) -> pd.DataFrame:
        shared = masking.score(pairs)
        return pd.concat(
            each.score_pairs(pairs, None, shared=shared).assign(
                scorers=each.recipe.name, meaning=each.meaning
            )
            for each in sets
        )

    facts = {
        "recipes": {each.recipe.name: each.identity for each in sets},
        "faults": {
            f"If {name} is evaluated with {each.recipe.name}": str(fault)
            for name, rows in rated.drop_duplicates(["rated_set", "source"]).groupby("rated_set")
            for each in sets
            for fault in scorer_faults(each, rows)
        },
        "corpora": {models.digest: f"{corpus.info.dataset} ({corpus.info.edition})"},
    }
    return scores(rated), scores(tricks) if len(tricks) else pd.DataFrame(), facts
