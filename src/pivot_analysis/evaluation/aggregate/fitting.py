"""Fitting t and f to pairwise preferences, and testing them on sources that they never saw.

A table of preferences has `source` and, for the `winner` and the `loser`, each scaled aspect.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import optimize, special

from pivot_analysis.corpus.splits import folds_of
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation.aggregate.formulas import ASPECTS, N_WEIGHTS, f_score, g_score, ramps
from pivot_analysis.evaluation.options import FIT_FORMAT
from pivot_analysis.signature import words_digest
from pivot_analysis.stats import Estimate, group_sums, share_interval, text_keys
from pivot_analysis.storage import StrPath, read_versioned, write_versioned

MIN_PREFERENCES = 20
_SHIPPED = Path(__file__).parent / "fits"
FOLDS = 5
_PRIOR_WEIGHT = 0.25
"""With few preferences each of f's weights stays near this, so no aspect is ignored by chance."""
_LEAST_WEIGHT = 0.01
_T_BOUNDS = [(-200, 80), (-200, 80), (55, 400), (-400, 45), (-6, 1)]
_T_STARTS = [(-50, -50, 110, -50, -2), (-20, -20, 90, 10, -3)]

Aggregate = Callable[[np.ndarray], np.ndarray]
"""From sentences by (A, B, C) to scores."""
Learner = Callable[[np.ndarray, np.ndarray], Aggregate]
"""From the winners' and the losers' aspects to an aggregate."""


@dataclass(frozen=True)
class AggregateFit:
    """G's parameters `t` and f's `weights`. `corpora` maps corpus digests to names."""

    recipe: dict[str, str]
    t: list[float]
    weights: list[float]
    corpora: dict[str, str]
    preferences: int
    credit: str = ""

    @classmethod
    def fit(
        cls,
        preferences: pd.DataFrame,
        recipe: Mapping[str, str],
        corpora: Mapping[str, str],
        credit: str = "",
        least: np.ndarray | None = None,
    ) -> Self:
        """Fit both aggregates to a table from `preference_table`. `least` bounds f."""
        sources = preferences["source"].nunique()
        if len(preferences) < MIN_PREFERENCES or sources < 2 * FOLDS:
            raise InputError(
                f"A fit needs at least {MIN_PREFERENCES} preferences other than ties, over "
                f"{2 * FOLDS} sources. There are {len(preferences)}, over {sources}."
            )
        both = sides(preferences)
        t, weights = fit_t(*both).tolist(), fit_weights(*both, least).tolist()
        return cls(dict(recipe), t, weights, dict(corpora), len(preferences), credit)

    def scores(self, scored: pd.DataFrame) -> pd.DataFrame:
        """`g` and `f` of each sentence. An empty output scores 0."""
        a, b, c = scored[ASPECTS].to_numpy(float).T
        both = {"g": g_score(a, b, c, self.t), "f": f_score(a, b, c, self.weights)}
        return pd.DataFrame(both, index=scored.index).fillna(0.0)

    def digest(self) -> str:
        """A hash of the fitted values."""
        return words_digest([str([self.t, self.weights])])

    def corpus_warnings(self, digest: str) -> list[str]:
        """A caution, unless the corpus is one that the preferences came from."""
        caution = (
            f"The score was fitted to preferences on {', '.join(self.corpora.values())}, and this "
            "is a new corpus. Check it against your own raters with `pivots preferences`."
        )
        return [] if digest in self.corpora else [caution]

    def save(self, path: StrPath) -> None:
        """Write the fit as versioned JSON."""
        write_versioned(path, *FIT_FORMAT, asdict(self))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a file from `save`."""
        saved = read_versioned(path, *FIT_FORMAT)
        try:
            t, weights = (np.array(saved[key], dtype=float) for key in ("t", "weights"))
            if t.shape != (4,) or weights.shape != (N_WEIGHTS,):
                raise ValueError(f"it needs 4 values of t and {N_WEIGHTS} weights")
            if not np.isfinite([*t, *weights]).all() or (weights < 0).any():
                raise ValueError("its values must be finite, and no weight negative")
            recipe, corpora = (
                {str(k): str(v) for k, v in saved[key].items()} for key in ("recipe", "corpora")
            )
            count, credit = int(saved["preferences"]), str(saved["credit"])
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"The fit {path} is damaged: {error}.") from error
        return cls(recipe, t.tolist(), weights.tolist(), corpora, count, credit)


def shipped_fit(recipe: Mapping[str, str], any_style: bool = False) -> AggregateFit | None:
    """The fit in this package for exactly these scorers, or for them with `any_style` scorer."""
    for path in _SHIPPED.glob("*.json"):
        if path.stem == recipe["scorers"]:
            fit = AggregateFit.load(path)
            style = fit.recipe["style"] if any_style else recipe["style"]
            return fit if fit.recipe == {**recipe, "style": style} else None
    return None


def preference_table(scored: pd.DataFrame, winners: np.ndarray, losers: np.ndarray) -> pd.DataFrame:
    """Preferences between rows of `scored`. An empty output has no aspects to learn from."""
    table = pd.DataFrame({"source": scored["source"].to_numpy()[winners]})
    for side, rows in (("winner", winners), ("loser", losers)):
        table[[f"{side}_{aspect}" for aspect in ASPECTS]] = scored[ASPECTS].to_numpy()[rows]
    return table.dropna().reset_index(drop=True)


def sides(preferences: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The winners' and the losers' aspects."""
    winners, losers = ([f"{side}_{aspect}" for aspect in ASPECTS] for side in ("winner", "loser"))
    return preferences[winners].to_numpy(float), preferences[losers].to_numpy(float)


def fit_t(winners: np.ndarray, losers: np.ndarray) -> np.ndarray:
    """G's four parameters, by a logistic loss on G(winner) - G(loser) with a fitted slope.

    Pang and Gimpel's hinge has a margin of 1 and no slope. Where people often disagree with the
    scorers, it is lowest when G is clipped to 0 for nearly everything.
    """
    both = np.ascontiguousarray(np.concatenate([winners, losers]).T)

    def loss(x: np.ndarray) -> float:
        g = g_score(both[0], both[1], both[2], x[:4].tolist())
        margin = np.exp(x[4]) * (g[: len(winners)] - g[len(winners) :])
        return float(np.mean(np.log1p(np.exp(-np.abs(margin))) + np.maximum(-margin, 0)))

    options = {"maxfev": 300, "xatol": 0.5, "fatol": 1e-5}
    steps = np.vstack([np.zeros(5), np.diag([-30, -30, 30, -30, 0.5])])
    search = partial(optimize.minimize, loss, method="Nelder-Mead", bounds=_T_BOUNDS)
    starts = np.array(_T_STARTS, dtype=float)
    runs = [search(x, options=options | {"initial_simplex": x + steps}) for x in starts]
    return min(runs, key=lambda run: run.fun).x[:4].round(2)


def fit_weights(
    winners: np.ndarray, losers: np.ndarray, least: np.ndarray | None = None
) -> np.ndarray:
    """f's weights, by Bradley and Terry's likelihood, none below `least`. The problem is convex."""
    gaps = ramps(*winners.T) - ramps(*losers.T)
    least = np.full(N_WEIGHTS, _LEAST_WEIGHT) if least is None else least
    prior = np.full(N_WEIGHTS, _PRIOR_WEIGHT)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margin, away = gaps @ weights, weights - prior
        value = np.logaddexp(0, -margin).sum() + away @ away
        return value, 2 * away - gaps.T @ special.expit(-margin)

    bounds = [(low, None) for low in least]
    return optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x.round(4)


def learn_g(winners: np.ndarray, losers: np.ndarray) -> Aggregate:
    """G with a fitted t."""
    t = fit_t(winners, losers).tolist()
    return lambda x: g_score(x[:, 0], x[:, 1], x[:, 2], t)


def learn_f(winners: np.ndarray, losers: np.ndarray) -> Aggregate:
    """f with fitted weights."""
    weights = fit_weights(winners, losers)
    return lambda x: f_score(x[:, 0], x[:, 1], x[:, 2], weights)


LEARNERS: dict[str, Learner] = {"G": learn_g, "f": learn_f}


def pair_accuracy(
    winner: np.ndarray, loser: np.ndarray, sources: Iterable[str], seed: int
) -> Estimate:
    """How often the winner scores higher. A tie counts half, and sources are resampled whole."""
    right = np.where(np.isclose(winner, loser, rtol=1e-9, atol=0), 0.5, winner > loser)
    hits, trials = group_sums(np.array(list(sources), object), right, np.ones(len(right)))
    return share_interval(hits, trials, seed)


def held_out_accuracy(learner: Learner, preferences: pd.DataFrame, seed: int) -> Estimate:
    """`pair_accuracy` with every source held out of the fit that scores it."""
    sources = preferences["source"]
    folds, scores = folds_of(text_keys(sources, seed), FOLDS), np.zeros((2, len(preferences)))
    for fold in np.unique(folds):
        aggregate = learner(*sides(preferences[folds != fold]))
        scores[:, folds == fold] = [aggregate(side) for side in sides(preferences[folds == fold])]
    return pair_accuracy(scores[0], scores[1], sources, seed)
