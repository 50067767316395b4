"""Marking the pivots in sentences, for figures and pages."""

from collections.abc import Iterable

from pivot_analysis.pivots.lexicon import Lexicon


def pivot_marks(texts: Iterable[str], lexicon: Lexicon) -> list[list[str]]:
    """For each token of each tokenised text, the class whose pivot it is, or an empty string."""
    table = lexicon.table.sort_values("precision", kind="stable")
    class_of = dict(zip(table["word"], table["class"], strict=True))
    return [[class_of.get(token, "") for token in text.split()] for text in texts]
