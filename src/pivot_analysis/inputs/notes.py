"""Counts and places of everything a reader skipped or repaired."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pivot_analysis.messages import plural

PLACES_SHOWN = 5


@dataclass
class _Tally:
    noun: str
    unit: str
    count: int = 0
    n_places: int = 0
    places: list[int] = field(default_factory=list)


class Notes:
    """Collects warnings while files are read; repeats of one kind become one message."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], _Tally | None] = {}

    def say(self, file: str, message: str) -> None:
        """Record a remark about a whole file, once."""
        self._entries.setdefault((file, message))

    def count(
        self,
        file: str,
        template: str,
        places: Sequence[int] | np.ndarray,
        *,
        noun: str = "row",
        unit: str = "line",
        amount: int | None = None,
    ) -> None:
        """Record that something happened at `places`; `{}` in the template takes the count."""
        if not len(places):
            return
        tally = self._entries.get((file, template)) or _Tally(noun, unit)
        self._entries[file, template] = tally
        tally.count += len(places) if amount is None else amount
        tally.n_places += len(places)
        tally.places += [int(place) for place in places[: PLACES_SHOWN - len(tally.places)]]

    def messages(self) -> list[str]:
        """One sentence per file and kind, in the order first met."""
        return [
            f"{file}: {template if tally is None else _describe(template, tally)}"
            for (file, template), tally in self._entries.items()
        ]


def _describe(template: str, tally: _Tally) -> str:
    places = ", ".join(map(str, tally.places))
    if tally.n_places > len(tally.places):
        places += ", ..."
    unit = tally.unit + ("s" if tally.n_places > 1 else "")
    return f"{template.replace('{}', plural(tally.count, tally.noun), 1)} ({unit} {places})"
