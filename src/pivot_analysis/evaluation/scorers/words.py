"""The word lists in this package, and masking with a list."""

from collections.abc import Collection, Sequence
from pathlib import Path

MASK = "_"
_LISTS = Path(__file__).parent / "lists"


def shipped_list(name: str) -> frozenset[str]:
    """One of the lists in this package."""
    lines = (_LISTS / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def masked(texts: Sequence[str], words: Collection[str]) -> list[str]:
    """Normalised texts with each of `words` replaced by one placeholder."""
    return [" ".join(MASK if word in words else word for word in text.split()) for text in texts]
