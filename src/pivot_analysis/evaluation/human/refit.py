"""Fitting the aggregates to a user's own raters, alone or pooled with other corpora."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.aggregate import fitting
from pivot_analysis.evaluation.aggregate.fitting import AggregateFit, shipped_fit
from pivot_analysis.evaluation.aggregate.formulas import ASPECTS
from pivot_analysis.evaluation.identity import require_same, scaling_of
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

FORMAT, FORMAT_VERSION = "scored preferences", 1
TEXTS = ["source", "target", "winner", "loser"]
_NUMBERS = [f"{side}_{aspect}" for side in ("winner", "loser") for aspect in ASPECTS]


def decided_pairs(key: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """The `TEXTS` of each answer that is not a tie."""
    decided = answers[answers["choice"] != "tie"].merge(key, on="id")
    if decided.empty:
        raise InputError("Every answer is a tie, so there is nothing to fit.")
    a, b, a_won = decided["a"], decided["b"], decided["choice"] == "a"
    return decided.assign(winner=a.where(a_won, b), loser=b.where(a_won, a))[TEXTS]


@dataclass(frozen=True)
class ScoredPreferences:
    """A `fitting.preference_table`, the scorers behind it, and its corpora's names by digest."""

    table: pd.DataFrame
    recipe: dict[str, str]
    corpora: dict[str, str]
    texts: pd.DataFrame | None = None
    """The `TEXTS` that were scored. Files of earlier releases lack them."""

    @classmethod
    def score(cls, scorers: Scorers, texts: pd.DataFrame, name: str) -> Self:
        """Score the winner and the loser of each row of `TEXTS`."""
        if strays := sorted(set(texts["target"]) - set(scorers.classes)):
            raise InputError(
                f"The preferences have the target {strays[0]!r}, and the training data has the "
                f"classes {scorers.classes}. Give the data that the sheet was sampled with."
            )
        sides = [texts.assign(output=texts[side]) for side in ("winner", "loser")]
        outputs = pd.concat(sides, ignore_index=True)
        scored = pd.concat([outputs[["source"]], scorers.score(outputs)], axis=1)
        rows = np.arange(len(texts))
        table = fitting.preference_table(scored, rows, rows + len(rows))
        return cls(table, scorers.identity, {scorers.models.digest: name}, texts)

    def pooled(self, others: Sequence[Self]) -> Self:
        """These and the preferences on other corpora, for one universal fit."""
        for other in others:
            require_same(other.recipe, self.recipe, "The pooled preferences were scored with")
            if scaling_of(other.recipe) != scaling_of(self.recipe):
                raise InputError(
                    "The pooled preferences scale style in different ways. Fit the answers "
                    "behind the oldest file again, and pool the new file."
                )
        everything = [self, *others]
        corpora = {digest: name for each in everything for digest, name in each.corpora.items()}
        table = pd.concat([each.table for each in everything], ignore_index=True)
        return replace(self, table=table, corpora=corpora, texts=None)

    def fit(self, credit: str) -> AggregateFit:
        """Fit t and f to all the preferences."""
        return AggregateFit.fit(self.table, self.recipe, self.corpora, credit)

    def held_out(self, seed: int) -> dict[str, Any]:
        """How often G and f pick the winner on unseen sources, and the shipped f beside them."""
        learners = fitting.LEARNERS.items()
        found = {name: fitting.held_out_accuracy(each, self.table, seed) for name, each in learners}
        if shipped := shipped_fit(self.recipe):
            both = (pd.DataFrame(side, columns=ASPECTS) for side in fitting.sides(self.table))
            winner, loser = (shipped.scores(side)["f"].to_numpy() for side in both)
            found["shipped f"] = fitting.pair_accuracy(winner, loser, self.table["source"], seed)
        return {name: estimate._asdict() for name, estimate in found.items()}

    def save(self, path: StrPath) -> None:
        """Write versioned JSON."""
        texts = None if self.texts is None else self.texts.to_dict("list")
        payload = {"recipe": self.recipe, "corpora": self.corpora, "texts": texts}
        write_versioned(path, FORMAT, FORMAT_VERSION, payload | self.table.to_dict("list"))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a file from `save`."""
        saved = read_versioned(path, FORMAT, FORMAT_VERSION)
        try:
            table = pd.DataFrame({name: saved[name] for name in ("source", *_NUMBERS)})
            table = table.astype(dict.fromkeys(_NUMBERS, float)).dropna()
            texts = pd.DataFrame(saved["texts"])[TEXTS].astype(str) if saved.get("texts") else None
            return cls(table, dict(saved["recipe"]), dict(saved["corpora"]), texts)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The preferences {path} are damaged: {error!r}.") from error
