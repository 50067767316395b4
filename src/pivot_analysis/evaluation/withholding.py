"""Which of a system's numbers rest on an instrument that has failed its self-test."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pivot_analysis.audit.edits import Pairs
from pivot_analysis.audit.self_tests import pairing_fault
from pivot_analysis.evaluation import references, self_tests
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.messages import listing

_AGGREGATES = ("j", "score", "g")
_OF_ASPECT = {
    "style": "acc style_score intensity target_probability style panel_intensity surviving_style "
    "scaled_style by_content",
    "similarity": "sim sim_encoder scaled_sim part_",
    "fluency": "pp fluent fluency_score scaled_pp",
}
_TEXTS = ["system", "id", "source", "output", "target", "references", "control", "failed"]


class Fault(NamedTuple):
    """What is withheld, in words and as columns of the scored pairs, and why. None means all."""

    what: str
    columns: tuple[str, ...] | None
    reason: str

    def covers(self, column: str) -> bool:
        if self.columns is None:
            return column not in _TEXTS and not column.startswith("written_")
        return column in self.columns or f"{column.partition('_')[0]}_" in self.columns


Faults = Mapping[Fault, Collection[str]]
"""The systems that each fault concerns."""


def find_faults(scorers: Scorers, pairs: pd.DataFrame, samples: pd.DataFrame) -> Faults:
    """Try the pairing and the references on all `pairs`, and the scorers on the scored `samples`.

    Each system is tried alone. Its targets are those that were stated.
    """
    found: dict[Fault, list[str]] = {}
    by_tasks: dict[frozenset[tuple[str, ...]], list[Fault]] = {}
    for name, own in pairs.groupby("system", sort=False):
        tasks = samples[samples["system"] == name].drop_duplicates(["source", "target"])
        key = frozenset(tasks[["source", "target"]].fillna("").itertuples(index=False))
        if key not in by_tasks:
            by_tasks[key] = list(scorer_faults(scorers, tasks))
        for fault in (*_pair_faults(scorers, own), *by_tasks[key]):
            found.setdefault(fault, []).append(str(name))
    return found


def scorer_faults(scorers: Scorers, tasks: pd.DataFrame) -> Iterator[Fault]:
    """The faults of the scorers on some sources, with their stated targets."""
    sources = tasks["source"].tolist()
    reasons = {
        "style": self_tests.style_fault(scorers, tasks),
        "similarity": self_tests.similarity_fault(scorers, sources),
        "fluency": self_tests.fluency_fault(scorers, sources),
    }
    for aspect, reason in reasons.items():
        if reason:
            columns = (*_OF_ASPECT[aspect].split(), *_AGGREGATES)
            yield Fault(f"{aspect} and all that rests on it are", columns, reason)
    if reason := self_tests.trigram_fault(scorers, sources):
        reason = reason.partition(", so ")[0] + ". Give more --train text like the sources."
        yield Fault("corpus perplexity is", ("pp_corpus",), reason)


def _pair_faults(scorers: Scorers, pairs: pd.DataFrame) -> Iterator[Fault]:
    corpus = scorers.models.corpus
    if reason := pairing_fault(Pairs.encode(corpus, pairs, tokenized=False)):
        yield Fault("every measure is", None, reason)
    elif "references" in pairs and (reason := self_tests.references_fault(corpus, pairs)):
        columns = [*references.COUNTS]
        for aspect, scorer in scorers.recipe.aspects.items():
            if scorer.against == "references":
                columns += [*_OF_ASPECT[aspect].split(), *_AGGREGATES]
        yield Fault("the scores against references are", tuple(columns), reason)


def withhold(scored: pd.DataFrame, faults: Faults) -> pd.DataFrame:
    """`scored` without the values at fault. A control loses those that no system keeps."""
    scored, is_control = scored.copy(), scored.get("control", np.zeros(len(scored), bool))
    tasks = scored["source"] + "\n" + scored["target"].fillna("")
    for column in scored:
        names = {name for f, names in faults.items() if f.covers(str(column)) for name in names}
        if names:
            lost = scored["system"].isin(names)
            lost |= is_control & ~tasks.isin(tasks[~lost & ~is_control])
            scored[column] = scored[column].astype(float).mask(lost)
    return scored


def reasons(faults: Faults, systems: Sequence[str]) -> list[str]:
    """A sentence for each fault. It names its systems unless it concerns them all."""
    found = []
    for fault, names in faults.items():
        text = f"{fault.what} withheld, because {fault.reason}"
        is_general = len(names) == len(systems)
        found.append(text[0].upper() + text[1:] if is_general else f"{listing(names)}: {text}")
    return found
