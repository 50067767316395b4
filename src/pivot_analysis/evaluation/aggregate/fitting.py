"""Fitting t and f to pairwise preferences, and testing them on sources that they never saw.

A table of preferences has `source` and, for the `winner` and the `loser`, each scaled aspect.
"""

import hashlib
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from scipy import optimize, special

from pivot_analysis.evaluation.aggregate.formulas import ASPECTS, N_WEIGHTS, f_score, g_score, ramps
from pivot_analysis.stats import Estimate, group_sums, share_interval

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
    runs = [
        optimize.minimize(
            loss,
            start,
            method="Nelder-Mead",
            bounds=_T_BOUNDS,
            options={**options, "initial_simplex": start + steps},
        )
        for start in np.array(_T_STARTS, dtype=float)
    ]
    return min(runs, key=lambda run: run.fun).x[:4].round(2)


def fit_weights(
    winners: np.ndarray, losers: np.ndarray, least: np.ndarray | None = None
) -> np.ndarray:
    """f's weights, by Bradley and Terry's likelihood, none below `least`. The problem is convex."""
    gaps = ramps(*winners.T) - ramps(*losers.T)
    least = np.full(N_WEIGHTS, _LEAST_WEIGHT) if least is None else least
    return _logistic(gaps, np.full(N_WEIGHTS, _PRIOR_WEIGHT), least).round(4)


def _logistic(gaps: np.ndarray, prior: np.ndarray, least: Iterable[float]) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margin, away = gaps @ weights, weights - prior
        value = np.logaddexp(0, -margin).sum() + away @ away
        return value, 2 * away - gaps.T @ special.expit(-margin)

    bounds = [(low, None) for low in least]
    return optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x


def learn_g(winners: np.ndarray, losers: np.ndarray) -> Aggregate:
    """G with a fitted t."""
    t = fit_t(winners, losers).tolist()
    return lambda x: g_score(x[:, 0], x[:, 1], x[:, 2], t)


def learn_f(winners: np.ndarray, losers: np.ndarray) -> Aggregate:
    """f with fitted weights."""
    weights = fit_weights(winners, losers)
    return lambda x: f_score(x[:, 0], x[:, 1], x[:, 2], weights)


def learn_linear(winners: np.ndarray, losers: np.ndarray) -> Aggregate:
    """The baseline: a weighted sum of A, B and C, where C is linear in log perplexity."""
    weights = _logistic((winners - losers) / 50, np.zeros(3), [-np.inf] * 3)
    return lambda x: x @ weights


LEARNERS: dict[str, Learner] = {"linear": learn_linear, "G": learn_g, "f": learn_f}


def folds_of(sources: Iterable[str], seed: int) -> np.ndarray:
    """A fold for each source, from its text, so all outputs of one source share a fold."""
    digests = (hashlib.sha256(f"{seed} {source}".encode()).digest() for source in sources)
    return np.array([int.from_bytes(digest[:4], "big") % FOLDS for digest in digests], dtype=int)


def cross_fit(
    learner: Learner, preferences: pd.DataFrame, seed: int
) -> Callable[[np.ndarray, Iterable[str]], np.ndarray]:
    """A function of aspects and their sources, which scores each by a fit without its source."""
    folds = folds_of(preferences["source"], seed)
    fits = [learner(*sides(preferences[folds != fold])) for fold in range(FOLDS)]

    def out_of_fold(aspects: np.ndarray, sources: Iterable[str]) -> np.ndarray:
        own = folds_of(sources, seed)
        return np.array([fit(aspects) for fit in fits])[own, np.arange(len(own))]

    return out_of_fold


def pair_accuracy(
    winner: np.ndarray, loser: np.ndarray, sources: Iterable[str], seed: int
) -> Estimate:
    """How often the winner scores higher. A tie counts half, and sources are resampled whole."""
    right = np.where(np.isclose(winner, loser, rtol=1e-9, atol=0), 0.5, winner > loser)
    hits, trials = group_sums(np.array(list(sources), object), right, np.ones(len(right)))
    return share_interval(hits, trials, seed)


def held_out_accuracy(learner: Learner, preferences: pd.DataFrame, seed: int) -> Estimate:
    """`pair_accuracy` with every source held out of the fit that scores it."""
    score, sources = cross_fit(learner, preferences, seed), preferences["source"]
    winners, losers = sides(preferences)
    return pair_accuracy(score(winners, sources), score(losers, sources), sources, seed)
