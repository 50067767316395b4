"""Warnings about everything that a reader skipped, repaired or assumed."""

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

    def describe(self, template: str) -> str:
        places = ", ".join(map(str, self.places)) + ", ..." * (self.n_places > PLACES_SHOWN)
        unit = self.unit + "s" * (self.n_places > 1)
        return f"{template.replace('{}', plural(self.count, self.noun), 1)} ({unit} {places})"


class Notes:
    """Collects warnings while files are read; repeats of one kind become one message."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], _Tally | None] = {}
        self.dropped_bytes = 0

    def say(self, file: str, message: str) -> None:
        """Record a remark about a whole file, once."""
        self._entries.setdefault((file, message))

    def count(
        self,
        file: str,
        template: str,
        places: Sequence[int] | np.ndarray,
        unit: str = "line",
        noun: str = "row",
        amount: int | None = None,
    ) -> None:
        """Record that something happened at `places`; `{}` in the template takes the count."""
        if len(places):
            tally = self._entries.get((file, template)) or _Tally(noun, unit)
            self._entries[file, template] = tally
            tally.count += amount or len(places)
            tally.n_places += len(places)
            tally.places += [int(place) for place in places[: PLACES_SHOWN - len(tally.places)]]

    def drop_bytes(self, file: str, amount: int, lines: Sequence[int]) -> None:
        """Record bytes that are not text in the file's encoding."""
        self.dropped_bytes += amount
        self.count(file, "dropped {} that could not be decoded", lines, noun="byte", amount=amount)

    def messages(self) -> list[str]:
        """One sentence for each file and kind, in the order first met."""
        return [
            f"{file}: {tally.describe(template) if tally else template}"
            for (file, template), tally in self._entries.items()
        ]
