"""The names that people give to columns, splits and classes."""

from __future__ import annotations

import re
import unicodedata

#: For each role, tiers of column names. A name in an earlier tier wins over one in a later tier.
ROLES: dict[str, tuple[str, ...]] = {
    "text": (
        "text",
        "sentence texts sentences tweet review comment utterance content message document body "
        "post caption headline reviewtext commenttext tweettext fulltext",
    ),
    "label": (
        "label",
        "labels class style sentiment category attribute polarity goldlabel labelname y",
        "target",
    ),
    "split": ("split", "partition subset set fold"),
    "id": ("id", "idx uid guid index exampleid sentenceid rowid textid tweetid reviewid"),
    "source": (
        "source",
        "src input original sourcetext inputtext originaltext sourcesentence orig ori before",
    ),
    "output": (
        "output",
        "prediction pred hypothesis hyp generated generation rewrite rewritten transferred "
        "outputtext generatedtext outputsentence systemoutput response out trans after",
    ),
    "target": (
        "targetclass targetlabel targetstyle tlabel tgtlabel tgtstyle targetattribute",
        "target tgt",
    ),
    "source_class": ("sourceclass sourcelabel sourcestyle slabel srclabel srcstyle",),
}
KNOWN_COLUMNS = frozenset(
    name for tiers in ROLES.values() for tier in tiers for name in tier.split()
)

SPLITS = ("train", "dev", "test")
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def column_key(name: str) -> str:
    """`Target Class`, `target_class` and `targetClass` are one name."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\-.]+", "", folded)


def tidy_label(label: str) -> str:
    """A label as it is shown: single spaces, composed accents, and `1` for `1.0`."""
    label = " ".join(unicodedata.normalize("NFC", label).split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", label)


def label_key(label: str) -> str:
    """Labels that differ by case, spacing, letter width or a final full stop are one class."""
    key = tidy_label(unicodedata.normalize("NFKC", label)).casefold()
    return key.removesuffix(".") or key


def class_order(name: str) -> tuple[int, float, str]:
    """Numbers by value, then words by alphabet."""
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", name):
        return 0, float(name), name
    return 1, 0.0, name.casefold()
