"""Scoring systems' pairs and ranking them. The command, the API and the workflow all use this."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from pivot_analysis.corpus.tokenize import normalize
from pivot_analysis.errors import InputError
from pivot_analysis.evaluation import leaderboard as ranking
from pivot_analysis.evaluation import pivot_roles
from pivot_analysis.evaluation.aggregate.fit_file import AggregateFit, shipped_fit
from pivot_analysis.evaluation.aggregate.formulas import j_score
from pivot_analysis.evaluation.own_scores import OwnScores, own_columns
from pivot_analysis.evaluation.scorers.corpus_models import CorpusModels
from pivot_analysis.evaluation.scorers.retention import count_retained
from pivot_analysis.evaluation.scorers.scorer_set import Scorers, corpus_scores
from pivot_analysis.messages import listing, plural, quoted
from pivot_analysis.signature import words_digest
from pivot_analysis.storage import StrPath, plain
from pivot_analysis.version import __version__

FORMAT_VERSION = 1
FIRST_COLUMNS = ["system", "source", "output", "acc", "sim", "pp", "score"]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of `evaluate_systems`. Shares and scores run from 0 to 1."""

    systems: pd.DataFrame
    """The leaderboard: indexed by system, best first, with the two controls marked `control`."""
    intervals: pd.DataFrame
    """`system`, `metric`, `value`, `low` and `high`."""
    comparisons: pd.DataFrame
    """`a` minus `b` on the sources that both have."""
    sentences: pd.DataFrame
    """Every pair of the systems in input order, as written, with all its scores."""
    pivot_roles: pd.DataFrame
    """Pivots as `style` or `content`. Empty without human rewrites."""
    scorers: dict[str, Any]
    """What the numbers rest on: recipes, the judge's accuracy, and what `score` is."""
    own_scores: list[str]
    warnings: list[str]
    signature: str

    def __repr__(self) -> str:
        names = self.systems.index[~self.systems["control"]]
        return f"<Evaluation of {listing(names)}: {len(self.warnings)} warnings>"

    def to_dict(self) -> dict[str, Any]:
        """What `pivots evaluate --json` prints."""
        groups: dict[str, dict[Any, Any]] = {"systems": {}, "controls": {}}
        for name, values in self.systems.to_dict("index").items():
            own = self.intervals[self.intervals["system"] == name]
            values["intervals"] = dict(
                zip(own["metric"], own[["low", "high"]].to_numpy(), strict=True)
            )
            groups["controls" if values.pop("control") else "systems"][name] = values
        summary = {
            "format": "pivot-analysis/evaluation",
            "version": FORMAT_VERSION,
            **groups,
            "comparisons": self.comparisons.to_dict("records"),
            "pivot_roles": self.pivot_roles.to_dict("records"),
            "scorers": self.scorers,
            "warnings": self.warnings,
            "signature": self.signature,
        }
        return plain(summary)

    def save(self, folder: StrPath) -> list[str]:
        """Write the report, the plot and the tables. Returns the files' names."""
        # By name, so that the workflow's scoring stage depends on no plotting code.
        files = import_module("pivot_analysis.report.evaluation_files")
        return files.write_evaluation(folder, self)


def choose_fit(scorers: Scorers, path: StrPath | None) -> AggregateFit | None:
    """The user's fit, which must be for these scorers, or else the shipped one if there is one."""
    if path is None:
        return shipped_fit(scorers.recipe)
    fit = AggregateFit.load(path)
    fit.require(scorers.recipe)
    return fit


def with_targets(pairs: pd.DataFrame, models: CorpusModels, warnings: list[str]) -> pd.DataFrame:
    """Where a pair names no target, it is the class that the judge does not give its source."""
    classes, unknown = models.corpus.classes, pairs["target"].isna().to_numpy()
    if not unknown.any():
        return pairs
    names = listing(pairs.loc[unknown, "system"].unique())
    if len(classes) > 2:
        raise InputError(
            f"{names}: with more than two classes every pair needs its target class. Add a "
            "target column, or --target."
        )
    warnings.append(
        f"{names}: no target class is given for {plural(int(unknown.sum()), 'pair')}, so the "
        "target is the class that the judge does not give the source. A copy then never succeeds."
    )
    least = models.judge.probabilities(normalize(pairs.loc[unknown, "source"])).argmin(axis=1)
    targets = pairs["target"].to_numpy(object, copy=True)
    targets[unknown] = np.array(classes, object)[least]
    return pairs.assign(target=targets)


def score_pairs(scorers: Scorers, fit: AggregateFit | None, pairs: pd.DataFrame) -> pd.DataFrame:
    """`pairs` with every score. `score` is the learned f, or J if there is no fit."""
    models = scorers.models
    sides = normalize(pairs["source"]), normalize(pairs["output"])
    kept = count_retained(*sides, models.names, models.style_words, models.protected)
    parts = [pairs, corpus_scores(models, pairs), scorers.score(pairs), kept.set_axis(pairs.index)]
    scored = pd.concat(parts, axis=1)
    scored["j"] = j_score(scored["acc"], scored["sim"], scored["fluent"])
    if fit is None:
        return scored.assign(score=scored["j"])
    aggregates = fit.scores(scored)
    return scored.assign(score=aggregates["f"], g=aggregates["g"])


def evaluate_pairs(
    scorers: Scorers,
    fit: AggregateFit | None,
    pairs: pd.DataFrame,
    human: pd.DataFrame | None = None,
    own_scores: OwnScores = None,
    warnings: Collection[str] = (),
) -> Evaluation:
    """Evaluate a table of `system`, `source`, `output` and `target`.

    `human` holds people's rewrites, which split the pivots into style and content.
    """
    models, seed = scorers.models, scorers.settings.seed
    notes = [*warnings, *models.warnings, *_fit_warnings(fit, models)]
    if taken := {ranking.COPY, ranking.RANDOM} & set(pairs["system"]):
        raise InputError(f"{quoted(min(taken))} is the name of a control. Choose another.")
    pairs = with_targets(pairs.reset_index(drop=True), models, notes)
    everything = ranking.with_controls(pairs, models.real, models.corpus.classes, seed)
    scored = score_pairs(scorers, fit, everything)
    roles = pd.DataFrame(columns=pivot_roles.COLUMNS)
    if human is not None and len(human):
        roles = pivot_roles.split_pivots(with_targets(human, models, []), models.pivots)
        content = set(roles.loc[roles["role"] == "content", "word"])
        scored["by_content"] = pivot_roles.needs_content_change(scored, content, models.judge)
    own = own_columns(scored, own_scores, notes)
    scored = pd.concat([scored, own], axis=1)
    intervals = ranking.system_intervals(scored, list(own), seed)
    systems = ranking.leaderboard(scored, intervals)
    comparisons = ranking.compare_systems(scored, list(systems.index), seed)
    sentences = scored[~scored["control"]].drop(columns="control")
    return Evaluation(
        systems=systems,
        intervals=intervals,
        comparisons=comparisons,
        sentences=sentences[list(dict.fromkeys([*FIRST_COLUMNS, *sentences]))],
        pivot_roles=roles,
        scorers={
            "set": scorers.settings.scorers,
            "models": scorers.settings.models,
            "recipe": scorers.recipe,
            "score": "f" if fit else "j",
            "fitted_to": fit.credit if fit else "",
            "judge_accuracy": models.judge.accuracy,
            "panel_accuracy": scorers.panel_accuracy,
            "real_perplexity": scorers.real_perplexity,
            "style_words": len(models.style_words),
        },
        own_scores=list(own),
        warnings=list(dict.fromkeys([*notes, *_ranking_warnings(systems, comparisons)])),
        signature=_signature(scorers, fit),
    )


def _fit_warnings(fit: AggregateFit | None, models: CorpusModels) -> list[str]:
    if fit is None:
        return [
            "No fit is shipped for these scorers, so `score` is J, which is not fitted to people. "
            "Make a fit with `pivots preferences`."
        ]
    return [warning] if (warning := fit.corpus_warning(models.digest)) else []


def _ranking_warnings(systems: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    real = list(systems.index[~systems["control"]])
    tests = comparisons[comparisons["metric"] == "score"]
    beaten = tests[tests["a"].isin(real) & (tests["low"] > 0)]
    warnings = []
    for control in (ranking.COPY, ranking.RANDOM):
        winners = set(beaten.loc[beaten["b"] == control, "a"])
        winners |= set(tests.loc[(tests["a"] == control) & (tests["high"] < 0), "b"])
        if weak := [name for name in real if name not in winners]:
            warnings.append(f"Not clearly better than {control}: {listing(weak)}.")
    if len(real) > 1:
        lead = tests[(tests["a"] == real[0]) & (tests["b"] == real[1])]
        if lead.empty:
            warnings.append(
                f"{real[0]} and {real[1]} rewrote different sources, so their order says little."
            )
        elif lead["low"].iloc[0] <= 0:
            warnings.append(f"The lead of {real[0]} over {real[1]} is within its 95% interval.")
    return warnings


def _signature(scorers: Scorers, fit: AggregateFit | None) -> str:
    settings, models = scorers.settings, scorers.models
    fields = {
        "scorers": settings.scorers,
        "recipe": words_digest(list(scorers.recipe.values()))[:8],
        "mask": settings.mask,
        "protected": words_digest(models.protected)[:8] if models.protected else "none",
        "score": f"f-{words_digest([str(fit.weights)])[:8]}" if fit else "j",
        "corpus": models.digest[:8],
        "seed": settings.seed,
        "version": __version__,
    }
    return "|".join(f"{key}:{value}" for key, value in fields.items())
