"""An analysis in three sentences: how much pivots solve, which ones, and the user's classifiers."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pivot_analysis.messages import listing, plural
from pivot_analysis.wording import joined, lead, named, rivals, sentences, short

_UNBALANCED = 0.05
_KINDS = {
    "clear": "clear",
    "no_pivots": "no",
    "conflicting_pivots": "conflicting",
    "misleading_pivots": "misleading",
}


def analysis_answer(
    accuracy: pd.DataFrame,
    classes: int,
    health: Mapping[str, Any],
    predictions: pd.DataFrame,
    comparisons: pd.DataFrame,
) -> list[str]:
    """From the tables of an `AnalysisResult`, and its number of classes."""
    test, chance = accuracy.loc["test"], 1 / classes
    pivots, classifiers = plural(int(test["pivots"]), "pivot"), _best(predictions, comparisons)
    if pd.isna(test["accuracy"]):
        withheld = "Accuracy is withheld, because the test split cannot measure it"
        return sentences(f"The corpus has {pivots}", withheld)
    if not test["pivots"]:
        none = "No word is a pivot at these thresholds"
        return sentences(none, f"Accuracy is therefore that of chance ({chance:.1%})", classifiers)
    is_clear = test["low"] > chance
    first = (
        f"A vote among {pivots} gives a balanced test accuracy of {test['accuracy']:.1%} "
        f"(95% interval {100 * test['low']:.1f} to {test['high']:.1%}), "
        f"{'' if is_clear else 'not '}significantly above chance ({chance:.1%})"
    )
    second = _roles(accuracy) if is_clear else "The pivots may therefore be noise"
    return sentences(first, second, _leaks(accuracy, health), classifiers)


def _roles(accuracy: pd.DataFrame) -> str:
    """The roles are estimates, so their accuracies are given and not tested against each other."""
    style, topic = (accuracy["accuracy"][f"{role}_pivots"] for role in ("style", "content"))
    if pd.isna(style) and pd.isna(topic):
        return "Whether the pivots are words of style or of topic is unknown"
    if pd.isna(style) or pd.isna(topic):
        role, other, value = (
            ("topic", "style", topic) if pd.isna(style) else ("style", "topic", style)
        )
        return f"The likely {role} words alone reach {value:.1%}, and none is a likely {other} word"
    return f"The likely style words alone reach {style:.1%}, and the likely topic words {topic:.1%}"


def _leaks(accuracy: pd.DataFrame, health: Mapping[str, Any]) -> str:
    test, unseen = accuracy.loc["test"], accuracy.loc["test_unseen"]
    if tokens := [token["word"] for token in health["give_away"]]:
        return f"The label may leak through {listing(tokens, 2)}"
    if not unseen["rows"]:
        return "Every test row also occurs in train or dev"
    if not test["low"] <= unseen["accuracy"] <= test["high"]:
        return f"On test rows that occur in no other split, accuracy is {unseen['accuracy']:.1%}"
    return ""


def _best(predictions: pd.DataFrame, comparisons: pd.DataFrame) -> str:
    """The most accurate of the user's classifiers, and the kinds on which another beats it."""
    overall = predictions[predictions["kind"] == "all"].set_index("classifier").sort_index()
    scores, balanced = overall["accuracy"].dropna(), overall["balanced_accuracy"].dropna()
    if scores.empty:
        return ""
    name, tests = str(scores.idxmax()), comparisons.rename(columns={"p": "p_holm"})
    right = f"{short(name)} is right on {scores[name]:.1%} of the rows"
    # The tests are of plain accuracy, which a rare class hardly moves.
    if name in balanced and balanced.max() > balanced[name]:
        best = f"{short(balanced.idxmax())} has the best balanced accuracy ({balanced.max():.1%})"
        return f"The classifier {best}; {right}, but has {balanced[name]:.1%}"
    if name in balanced and (len(scores) == 1 or balanced[name] < scores[name] - _UNBALANCED):
        return f"The classifier {right}, with a balanced accuracy of {balanced[name]:.1%}"
    if len(scores) == 1:
        return f"The classifier {right}"
    if (tied := list(scores.index[scores == scores[name]]))[1:]:
        tie = named(tied, "classifiers")
        return f"The highest accuracy of a classifier ({scores[name]:.1%}) is a tie between {tie}"
    found = {k: rivals(tests[tests["kind"] == k], name, scores.index) for k in (*_KINDS, "all")}
    claim = f"The classifier {short(name)} is the most accurate ({scores[name]:.1%})"
    claim += lead(found["all"], "ahead of", "classifiers")
    if kinds := [label for kind, label in _KINDS.items() if found[kind].better]:
        claim += f"; another is significantly better on examples with {joined(kinds, 'or')} pivots"
    return claim
