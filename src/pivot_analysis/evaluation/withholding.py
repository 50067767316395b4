"""Which of a system's numbers rest on an instrument that has failed its self-test."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.self_tests import Vocabulary, pairing_fault, vocabulary_fault
from pivot_analysis.audit.withholding import Fault
from pivot_analysis.evaluation import references, self_tests
from pivot_analysis.evaluation.measures import all_measures
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.measures import Measure

_AGGREGATES = ("j", "score", "g")
_OF_ASPECT = {
    "style": "acc style_score intensity target_probability style panel_intensity surviving_style "
    "scaled_style by_content with_pivots without_pivots",
    "similarity": "sim sim_encoder scaled_sim part_",
    "fluency": "pp fluent fluency_score scaled_pp",
}
_OF_CORPUS = ["pp_corpus", "chrf_corpus_mask", "sim_vectors_corpus_mask", "by_content"]
_OF_CORPUS += ["with_pivots", "without_pivots"]
_TEXTS = ["system", "id", "source", "output", "target", "references", "control"]
_TEXTS += ["written_source", "written_output", "unwrapped", "source_class"]


Faults = Sequence[tuple[str, Fault]]
"""Each system's faults, which cover columns of the scored pairs."""


def _covering(*columns: str) -> Callable[[str], bool]:
    """`part_` stands for all columns that start so."""
    return lambda column: column in columns or f"{column.partition('_')[0]}_" in columns


def find_faults(scorers: Scorers, pairs: pd.DataFrame, samples: pd.DataFrame) -> Faults:
    """Try the pairing and the references on all `pairs`, and the scorers on the scored `samples`.

    Each system is tried alone. Its targets are those that were stated.
    """
    found = []
    by_tasks: dict[frozenset[tuple[str, ...]], list[Fault]] = {}
    for name, own in pairs.groupby("system", sort=False):
        tasks = samples[samples["system"] == name].drop_duplicates(["source", "target"])
        key = frozenset(tasks[["source", "target"]].fillna("").itertuples(index=False))
        if key not in by_tasks:
            by_tasks[key] = list(scorer_faults(scorers, tasks))
        found += [(str(name), fault) for fault in (*_pair_faults(scorers, own), *by_tasks[key])]
    return found


def scorer_faults(scorers: Scorers, tasks: pd.DataFrame) -> Iterator[Fault]:
    """The faults of the scorers on some sources, with their stated targets."""
    sources, models = tasks["source"].tolist(), scorers.models
    vocabulary = Vocabulary.of(models.corpus, sources) if models.judge else None
    reasons = {
        "style": self_tests.style_fault(scorers, tasks, vocabulary),
        "similarity": self_tests.similarity_fault(scorers, sources),
        "fluency": self_tests.fluency_fault(scorers, sources),
    }
    if vocabulary and (unread := vocabulary_fault(vocabulary)):
        fluency, columns = scorers.recipe.fluency, [*_OF_CORPUS]
        if fluency.kind == "perplexity" and not fluency.model:
            reasons["fluency"] = unread
        for aspect in [aspect for aspect, reason in reasons.items() if reason == unread]:
            columns += [*_OF_ASPECT[aspect].split(), *_AGGREGATES]
            del reasons[aspect]
        yield Fault("all that rests on the training data is", _covering(*columns), unread)
    for aspect, reason in reasons.items():
        if reason:
            covers = _covering(*_OF_ASPECT[aspect].split(), *_AGGREGATES)
            yield Fault(f"{aspect} and all that rests on it are", covers, reason)


def _pair_faults(scorers: Scorers, pairs: pd.DataFrame) -> Iterator[Fault]:
    corpus = scorers.models.corpus
    if reason := pairing_fault(Pairs.encode(corpus, pairs, tokenized=False)):
        yield Fault("every measure is", lambda column: column not in _TEXTS, reason)
    elif "references" in pairs and (reason := self_tests.references_fault(corpus, pairs)):
        columns = [*references.COUNTS]
        for aspect, scorer in scorers.recipe.aspects.items():
            if scorer.against == "references":
                columns += [*_OF_ASPECT[aspect].split(), *_AGGREGATES]
        yield Fault("the scores against references are", _covering(*columns), reason)


def lacking(faults: Faults, column: str) -> set[str]:
    """The systems for which a column is withheld."""
    return {name for name, fault in faults if fault.covers(column)}


def withhold(scored: pd.DataFrame, faults: Faults) -> pd.DataFrame:
    """`scored` without the values at fault. A control loses those that no system keeps."""
    scored, is_control = scored.copy(), scored.get("control", np.zeros(len(scored), bool))
    tasks = scored["source"] + "\n" + scored["target"].fillna("")
    for column in scored:
        if names := lacking(faults, str(column)):
            lost = scored["system"].isin(names)
            lost |= is_control & ~tasks.isin(tasks[~lost & ~is_control])
            scored[column] = scored[column].astype(float).mask(lost)
    return scored


def withheld_measures(whole: pd.DataFrame, kept: pd.DataFrame, own: Sequence[str]) -> list[str]:
    """The measures that have values for fewer pairs in `kept`."""
    if whole.count().equals(kept.count()):
        return []

    def is_withheld(measure: Measure) -> bool:
        before, after = (np.array(measure.terms(each), float) for each in (whole, kept))
        has_value = np.isfinite(measure.pool(np.nansum(before, axis=1)[None])[0])
        return bool(has_value and np.isnan(after).sum() > np.isnan(before).sum())

    present = (m for m in all_measures(own).values() if (m.column or m.key) in whole)
    return [measure.key for measure in filter(is_withheld, present)]


def reasons(faults: Faults, n_systems: int) -> list[str]:
    """A sentence for each fault. It names its systems unless it concerns them all."""
    concerned: dict[str, list[str]] = {}
    for name, fault in faults:
        concerned.setdefault(str(fault), []).append(name)
    return [
        text[0].upper() + text[1:] if len(names) == n_systems else f"{', '.join(names)}: {text}"
        for text, names in concerned.items()
    ]
