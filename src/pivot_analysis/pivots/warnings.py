"""Warnings about a corpus's accuracy and pivots."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from pivot_analysis.messages import plural, quoted
from pivot_analysis.pivots.lexicon import Lexicon

#: Faults that touch a smaller share of the rows are counted in `health` but raise no warning.
NOTABLE_SHARE = 0.01
FEW_TEST_ROWS = 100
MAX_LEAKS_SHOWN = 5


def corpus_warnings(
    health: Mapping[str, Any], accuracy: pd.DataFrame, lexicon: Lexicon
) -> list[str]:
    """Warnings about leaks, duplicates and results that chance would give too."""
    return [*_leaks(health, accuracy), *_weak_evidence(accuracy, lexicon)]


def _leaks(health: Mapping[str, Any], accuracy: pd.DataFrame) -> Iterator[str]:
    for token in health["give_away"][:MAX_LEAKS_SHOWN]:
        yield (
            f"Possible label leak: {quoted(token['word'])} is in {token['coverage']:.0%} of the "
            f"{quoted(token['class'])} rows and almost no others. If it is a tag and not part of "
            "the text, remove it or list it in --stop-words."
        )
    sizes, unseen = health["sizes"], accuracy.loc["test_unseen"]
    seen = sizes["test"] - health["unseen"]["test"]
    if seen > NOTABLE_SHARE * sizes["test"]:
        rest = f" On the others, accuracy is {unseen['accuracy']:.1%}." if unseen["rows"] else ""
        yield (
            f"The splits overlap: {seen:,} of {sizes['test']:,} test rows "
            f"({seen / sizes['test']:.1%}) also occur in train or dev, which leaks them.{rest}"
        )
    total, repeats = sum(sizes.values()), sum(health["duplicates"].values())
    if repeats > NOTABLE_SHARE * total:
        yield (
            f"{repeats:,} of {total:,} rows ({repeats / total:.1%}) are duplicates within their "
            "split. The pivots' tests count each sentence once, but accuracy counts every copy, so "
            "its interval is too narrow if they are not independent."
        )
    if health["conflicting"] > NOTABLE_SHARE * total / 10:
        yield f"Found {plural(health['conflicting'], 'sentence')} under more than one label."


def _weak_evidence(accuracy: pd.DataFrame, lexicon: Lexicon) -> Iterator[str]:
    test, found = accuracy.loc["test"], len(lexicon.table)
    chance = 1 / len(lexicon.classes)
    if not found:
        yield f"No word is a pivot at p0 = {lexicon.p0:g}, f0 = {lexicon.f0}. Lower them."
    elif test["low"] <= chance:
        yield f"Test accuracy is not clearly above chance ({chance:.1%}): the pivots may be noise."
    elif (control := int(accuracy["pivots"]["shuffled_labels"])) > found / 2:
        yield (
            f"Shuffled labels give {plural(control, 'pivot')} at these thresholds, against "
            f"{found:,}. Report the {lexicon.table['significant'].sum():,} that are significant, "
            "or raise --p0 and --f0."
        )
    if test["rows"] < FEW_TEST_ROWS:
        yield f"The test split has only {plural(int(test['rows']), 'row')}, so accuracy is rough."
