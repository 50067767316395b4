"""Fitting the aggregates to a user's own raters, alone or pooled with other corpora."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.aggregate import fitting
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit, require_recipe, shipped_fit
from pivot_analysis.evaluation.aggregate.formulas import ASPECTS
from pivot_analysis.evaluation.scorers.scorer_set import Scorers
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

FORMAT, FORMAT_VERSION = "scored preferences", 1
_NUMBERS = [f"{side}_{aspect}" for side in ("winner", "loser") for aspect in ASPECTS]


@dataclass(frozen=True)
class ScoredPreferences:
    """A `fitting.preference_table`, the scorers behind it, and its corpora's names by digest."""

    table: pd.DataFrame
    recipe: dict[str, str]
    corpora: dict[str, str]

    @classmethod
    def score(
        cls, scorers: Scorers, key: pd.DataFrame, answers: pd.DataFrame, name: str
    ) -> ScoredPreferences:
        """Score both outputs of each answer that is not a tie."""
        if strays := sorted(set(key["target"]) - set(scorers.classes)):
            raise InputError(
                f"The key has the target {strays[0]!r}, and the training data has the classes "
                f"{scorers.classes}. Give the data that the sheet was sampled with."
            )
        decided = answers[answers["choice"] != "tie"].merge(key, on="id")
        if decided.empty:
            raise InputError("Every answer is a tie, so there is nothing to fit.")
        outputs = pd.concat([decided.assign(output=decided[s]) for s in "ab"], ignore_index=True)
        scored = pd.concat([outputs[["source"]], scorers.score(outputs)], axis=1)
        rows, b_won = np.arange(len(decided)), (decided["choice"] == "b").to_numpy()
        winners, losers = rows + len(rows) * b_won, rows + len(rows) * ~b_won
        table = fitting.preference_table(scored, winners, losers)
        return cls(table, scorers.recipe, {scorers.models.digest: name})

    def pooled(self, others: Sequence[ScoredPreferences]) -> ScoredPreferences:
        """These and the preferences on other corpora, for one universal fit."""
        for other in others:
            require_recipe(other.recipe, self.recipe, "The pooled preferences were scored with")
        everything = [self, *others]
        corpora = {digest: name for each in everything for digest, name in each.corpora.items()}
        table = pd.concat([each.table for each in everything], ignore_index=True)
        return ScoredPreferences(table, self.recipe, corpora)

    def fit(self, credit: str) -> AggregateFit:
        """Fit t and f to all the preferences."""
        return AggregateFit.fit(self.table, self.recipe, self.corpora, credit)

    def held_out(self, seed: int) -> dict[str, Any]:
        """How often G and f pick the winner on unseen sources, and the shipped f beside them."""
        found = {
            name: fitting.held_out_accuracy(fitting.LEARNERS[name], self.table, seed)
            for name in ("G", "f")
        }
        if shipped := shipped_fit(self.recipe):
            both = (pd.DataFrame(side, columns=ASPECTS) for side in fitting.sides(self.table))
            winner, loser = (shipped.scores(side)["f"].to_numpy() for side in both)
            found["shipped f"] = fitting.pair_accuracy(winner, loser, self.table["source"], seed)
        return {name: estimate._asdict() for name, estimate in found.items()}

    def save(self, path: StrPath) -> None:
        """Write versioned JSON."""
        payload = {"recipe": self.recipe, "corpora": self.corpora}
        write_versioned(path, FORMAT, FORMAT_VERSION, payload | self.table.to_dict("list"))

    @classmethod
    def load(cls, path: StrPath) -> ScoredPreferences:
        """Read a file from `save`."""
        saved = read_versioned(path, FORMAT, FORMAT_VERSION)
        try:
            table = pd.DataFrame({name: saved[name] for name in ("source", *_NUMBERS)})
            table = table.astype(dict.fromkeys(_NUMBERS, float)).dropna()
            return cls(table, dict(saved["recipe"]), dict(saved["corpora"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The preferences {path} are damaged: {error!r}.") from error
