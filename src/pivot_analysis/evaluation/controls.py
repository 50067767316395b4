"""Rewrites that need no skill. A useful score puts all of them below a real rewrite."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.evaluation.leaderboard import source_numbers
from pivot_analysis.evaluation.result import COPY, PADDED, RANDOM
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels, Sample
from pivot_analysis.stats import text_keys

ADDED_PIVOTS = 3
CONTROL_SOURCES = 200
"""The controls do not compete and their tests are paired, so a sample of the sources is enough."""


def sample_sources(pairs: pd.DataFrame, size: int, seed: int = 0) -> pd.DataFrame:
    """The pairs of at most `size` sources a system. Systems with one test set get one sample."""
    order = pd.Series(pd.factorize(text_keys(normalize(pairs["source"]), seed), sort=True)[0])
    groups = pairs["system"].to_numpy() if "system" in pairs else np.zeros(len(pairs))
    return pairs[(order.groupby(groups).rank(method="dense") <= size).to_numpy()]


def with_controls(pairs: pd.DataFrame, models: CorpusModels) -> pd.DataFrame:
    """`pairs`, then a sample of its tasks answered by a copy, one with pivots, and a real text.

    The last two need training data.
    """
    tasks = sample_sources(pairs, CONTROL_SOURCES)
    tasks = tasks[~pd.Series(task_numbers(tasks)).duplicated().to_numpy()]
    tasks = tasks.filter(["source", "target", "references"]).assign(failed=False)
    outputs = {COPY: tasks["source"]}
    if pivots := strongest_pivots(models):
        outputs[PADDED] = (
            tasks["source"] + " " + tasks["target"].map(pivots).fillna("")
        ).str.strip()
    if models.judge:
        outputs[RANDOM] = _drawn(tasks, models.real, models.corpus.classes)
    controls = [
        tasks.assign(system=name, output=texts, control=True) for name, texts in outputs.items()
    ]
    return pd.concat([pairs.assign(control=False), *controls], ignore_index=True)


def cheats(human: pd.DataFrame, models: CorpusModels, seed: int) -> pd.DataFrame:
    """The controls for people's rewrites, and three more ways to cheat, each as a `system`."""
    rng, real, classes = np.random.default_rng([seed, 6]), models.real, models.corpus.classes
    assert models.judge
    surest = models.judge.probabilities(real.texts).argmax(axis=0)
    constant = {name: real.written[row] for name, row in zip(classes, surest, strict=True)}
    outputs = {
        "Pivots, then a copy": human["target"].map(strongest_pivots(models))
        + " "
        + human["source"],
        "A constant sentence": human["target"].map(constant),
        "A shuffled rewrite": [
            " ".join(rng.permutation(t.split())) for t in normalize(human["output"])
        ],
    }
    more = [
        human.assign(system=name, output=texts, control=True) for name, texts in outputs.items()
    ]
    return pd.concat([with_controls(human, models).query("control"), *more], ignore_index=True)


def task_numbers(pairs: pd.DataFrame) -> np.ndarray:
    """Rows of different systems share a number if they rewrite one source towards one target."""
    keys = pairs[["system", "target"]].fillna("").assign(source=normalize(pairs["source"]))
    keys["repeat"] = keys.groupby(list(keys)).cumcount()
    return keys.groupby(["source", "target", "repeat"], sort=False).ngroup().to_numpy()


def strongest_pivots(models: CorpusModels) -> dict[str, str]:
    """For each class that has pivots, the words with the highest lower bound of precision."""
    if models.lexicon is None:
        return {}
    table = models.lexicon.table.sort_values("low", ascending=False, kind="stable")
    words = table[table["word"].str[0].str.isalpha()].groupby("class").head(ADDED_PIVOTS)
    return {str(name): " ".join(rows) for name, rows in words.groupby("class")["word"]}


def _drawn(tasks: pd.DataFrame, real: Sample, classes: Sequence[str]) -> pd.Series:
    """The real sentences of each target class, dealt out in turn."""
    drawn, numbers = np.full(len(tasks), "", dtype=object), source_numbers(tasks)
    for label, name in enumerate(classes):
        asked = (tasks["target"] == name).to_numpy()
        turns = np.unique(numbers[asked], return_inverse=True)[1]
        drawn[asked] = np.array(real.written, object)[real.labels == label].take(turns, mode="wrap")
    return pd.Series(drawn, tasks.index)
