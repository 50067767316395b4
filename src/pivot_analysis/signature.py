"""The one line that identifies how a result was computed."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import pandas as pd

from pivot_analysis.version import __version__


def words_digest(words: Iterable[str], digits: int = 12) -> str:
    """A short fingerprint of a set of words, for a recipe or a signature."""
    return hashlib.sha256("\n".join(sorted(words)).encode()).hexdigest()[:digits]


@dataclass(frozen=True)
class Signature:
    """Everything besides the systems' outputs that decides a result's numbers.

    It is built from every field of the options, so a new setting cannot be forgotten. Files count
    by their content: two runs with one signature give one number.
    """

    items: Mapping[str, str]

    @classmethod
    def of(cls, *options: Any, **more: object) -> Self:
        """Build a signature.

        Args:
            options: Dataclasses of settings. A field appears under its `signature` metadata, or
                else its name. One with `signature=False` changes no number and is left out.
            more: Further items, such as the corpus. They replace fields of the same name, which
                is how a path gives way to the content that was read from it.
        """
        values = {
            name: getattr(each, field.name)
            for each in options
            for field in fields(each)
            if (name := field.metadata.get("signature", field.name))
        }
        return cls({name: _text(value) for name, value in (values | more).items()})

    def __str__(self) -> str:
        items = {**self.items, "version": __version__}
        return "|".join(f"{name}:{value}" for name, value in items.items())


def _text(value: object) -> str:
    if isinstance(value, pd.DataFrame):  # by its rows, in any order
        rows = pd.util.hash_pandas_object(value.astype("string"), index=False, categorize=False)
        return f"{rows.to_numpy().sum():016x}"[:8] if len(value) else "none"
    if hasattr(value, "digest"):  # such as a corpus or a lexicon
        return value.digest()[:8]
    if isinstance(value, set | frozenset):
        return words_digest(value, 8) if value else "none"
    if isinstance(value, list | tuple):
        return "+".join(map(_text, value)) or "none"
    return "none" if value is None else str(value)
